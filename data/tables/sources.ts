/** The values of a table that can be features, and their passage from DuckDB to the encoders. */
import type { Chunk } from '../duckdb/chunk';
import type { Cells } from '../encoding/batch';
import type { SparseCells } from '../encoding/binned';
import { readPairs } from '../svmlight/pairs';
import { partsOf } from './parts';
import type { Table } from './table';
import { isSparse, type Kind, kindOf, NULL_TYPE } from './types';

export interface Source {
  name: string;
  type: string;
  /** The table's column that holds it. */
  column: number;
  /** Its expression over a shard's rows. */
  sql: string;
}

/** Each column, or each of its parts. A part gives way to a column of the same name. */
export function sourcesOf(table: Table): Source[] {
  const taken = new Set(table.columns.map(({ name }) => name));
  return table.columns.flatMap((own, column) =>
    partsOf(own, `c${column}`)
      .filter(({ name }) => name === own.name || !taken.has(name))
      .map((part) => ({ ...part, column })),
  );
}

function argumentsFor({ type, sql }: Source): string[] {
  const kind = kindOf(type);
  if (kind === 'text') return [`if(${sql} IS NULL, NULL, (hash(${sql}) >> 11)::DOUBLE)`, `${sql}::VARCHAR`];
  if (type === 'DOUBLE' && sql !== 'NULL') return [sql];
  if (isSparse(type)) return [`len(${sql})::DOUBLE`, sql];
  if (type === 'TIMESTAMPTZ_NS') return [`epoch(${sql}::TIMESTAMP_NS)`];
  if (kind === 'instant') return [`epoch_us(${sql}) / 1e6`];
  if (kind === 'clock' || kind === 'duration') return [`epoch(${sql})`];
  return [kind === 'other' && type !== NULL_TYPE ? 'NULL::DOUBLE' : `${sql}::DOUBLE`];
}

/** The arguments that pass some sources to a visitor, and the way back from its chunk. */
export class SourceArguments {
  readonly sql: string[] = ['row_id'];
  readonly columns: number[];
  private readonly places: { kind: Kind; at: number; sparse: boolean }[] = [];

  constructor(sources: readonly Source[]) {
    this.columns = sources.map((source) => source.column);
    for (const source of sources) {
      this.places.push({ kind: kindOf(source.type), at: this.sql.length, sparse: isSparse(source.type) });
      this.sql.push(...argumentsFor(source));
    }
  }

  /** The table's row numbers, and the cells of each source. */
  read(chunk: Chunk): { rowIds: Float64Array; batch: Cells[] } {
    const batch = this.places.map(({ kind, at, sparse }): Cells | SparseCells => {
      if (sparse) return { kind, numbers: chunk.numbers(at), sparse: readPairs(chunk, at + 1, chunk.numbers(at)) };
      const text = kind === 'text' ? (row: number) => chunk.text(at + 1, row) as string : undefined;
      return { kind, numbers: chunk.numbers(at), text };
    });
    return { rowIds: chunk.numbers(0), batch };
  }
}
