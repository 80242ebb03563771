/** A planned table, and the reading of one of its shards. */
import { type Database, QueryError } from '../duckdb/database';
import { literal } from '../duckdb/sql';
import { InputError, quoted } from '../errors';
import { mapLimited } from '../parallel';
import { storeOf } from '../store/store';
import type { Copies } from './copies';
import { causeOf, positional, unreadable } from './footer';
import { type Column, type Layout, partitionsOf } from './schema';
import type { Piece, Shard } from './shards';
import { kindOf } from './types';

export interface Table {
  columns: Column[];
  dropped: string[];
  layouts: Layout[];
  files: number;
  rows: number;
  /** An estimate of its size once decoded. */
  bytes: number;
  shards: number;
  warnings: string[];
}

const LOSES_DIGITS = 'loses digits: ';

interface LocalPiece extends Piece {
  path: string;
  /** What turns a row number in the file into one in the table. */
  offset: number;
}

function castTo({ name, type }: Column, from: string, value: string): string {
  if (from === type) return value;
  const cast = `CAST(${value} AS ${type})`;
  if (type !== 'DOUBLE' || !/BIGINT|DECIMAL/.test(from)) return cast;
  const exact =
    kindOf(from) === 'integer' ? `abs(${cast}) < 9007199254740992` : `TRY_CAST(${cast}::VARCHAR AS ${from}) = ${value}`;
  return `if(${value} IS NULL OR ${exact}, ${cast}, error(${literal(LOSES_DIGITS + quoted(name))}))`;
}

/** Selects from whole files of one layout, or from part of one file. */
function selectPieces(table: Table, pieces: LocalPiece[], columns: number[]): string {
  const [first] = pieces;
  const layout = table.layouts[first.layout];
  const byFile = (value: (piece: LocalPiece) => string): string =>
    pieces.length === 1 ? value(first) : `[${pieces.map(value).join(', ')}][file_index::BIGINT + 1]`;
  const values = columns.map((index) => {
    const column = table.columns[index];
    const source = layout.sources[index];
    if (source >= 0) return castTo(column, layout.columns[source].type, `f${source}`);
    const folderValue = (piece: LocalPiece): string => {
      const value = column.partition ? partitionsOf(piece.name).get(column.name) : null;
      return typeof value === 'string' ? literal(value) : 'NULL';
    };
    return `CAST(${column.partition ? byFile(folderValue) : 'NULL'} AS ${column.type})`;
  });
  const fields = [
    `(file_row_number + ${byFile((piece) => String(piece.offset))})::DOUBLE AS row_id`,
    `${byFile((piece) => literal(piece.name))} AS source_file`,
    'file_row_number AS source_row',
    ...values.map((value, i) => `${value} AS c${columns[i]}`),
  ];
  const slice = first.whole ? '' : ` WHERE file_row_number BETWEEN ${first.start} AND ${first.start + first.rows - 1}`;
  return `SELECT ${fields.join(', ')} FROM ${positional(
    pieces.map((piece) => piece.path),
    layout.columns,
  )}${slice}`;
}

function selectShard(table: Table, pieces: LocalPiece[], columns: number[]): string {
  if (pieces.length === 0) {
    const nulls = columns.map((index) => `, NULL::${table.columns[index].type} AS c${index}`).join('');
    return `SELECT 0::DOUBLE AS row_id, '' AS source_file, 0::BIGINT AS source_row${nulls} LIMIT 0`;
  }
  const runs: LocalPiece[][] = [];
  for (const piece of pieces) {
    const run = runs.at(-1);
    if (run?.[0].whole && piece.whole && run[0].layout === piece.layout) run.push(piece);
    else runs.push([piece]);
  }
  return runs.map((run) => selectPieces(table, run, columns)).join(' UNION ALL ');
}

/** Reads the pieces one by one, to name the file behind a failed query. */
async function blame(db: Database, table: Table, pieces: LocalPiece[], columns: number[]): Promise<void> {
  for (const piece of pieces) {
    await db
      .run(`SELECT max(hash(COLUMNS(*))) FROM (${selectShard(table, [piece], columns)})`)
      .catch((error: Error) => {
        const cause = causeOf(error);
        if (!cause.startsWith(LOSES_DIGITS)) throw unreadable(piece.name, cause);
        throw new InputError(
          `${piece.name}: column ${cause.slice(LOSES_DIGITS.length)} would lose digits, because another file holds it as floating point. Give it one type in all files, or leave it out with --drop.`,
        );
      });
  }
}

/**
 * Fetches some columns of a shard, and calls `use` with a FROM item of its rows in order: `row_id` (the table's row
 * number), `source_file`, `source_row`, and `c<i>` for each column i.
 */
export async function readShard<T>(
  { db, copies, table, shard }: { db: Database; copies: Copies; table: Table; shard: Shard },
  wanted: number[],
  use: (from: string) => Promise<T>,
): Promise<T> {
  const columns = [...new Set(wanted)];
  let row = shard.firstRow;
  copies.keepFor(shard.pieces);
  const pieces = await mapLimited(shard.pieces, 8, async (piece): Promise<LocalPiece> => {
    const offset = row - piece.start;
    row += piece.rows;
    const layout = table.layouts[piece.layout];
    const sources = columns.map((column) => layout.sources[column]).filter((source) => source >= 0);
    return { ...piece, offset, path: await copies.fetch(db, piece, layout.columns, sources) };
  });
  try {
    return await use(`(${selectShard(table, pieces, columns)})`);
  } catch (error) {
    if (error instanceof QueryError && !error.isOurs) await blame(db, table, pieces, columns);
    throw error;
  } finally {
    // A local file is read in place, so it must not have changed meanwhile.
    for (const { parquet, path } of pieces) await (await storeOf(parquet.location)).fetch(parquet, path, []);
  }
}
