/**
 * Local copies of the parts of remote Parquet files that shards need. The copy of a file that several shards share is
 * kept for the next one, so neither its footer nor a row group that was sliced is fetched again.
 */
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { sum } from '../../algorithms/arrays';
import type { Database } from '../duckdb/database';
import { isRemote, storeOf } from '../store/store';
import { type ColumnChunk, chunksOf, type FileColumn, fetchFooter, rangeOf, selectChunks } from './footer';
import type { Piece } from './shards';

/** Below this size, one request for the whole file beats one for the footer and more for the columns. */
const SMALL_FILE = 1 << 20;
const MOST_KEPT_BYTES = 1 << 30;

interface Copy {
  path: string;
  /** The chunks that it does not have yet. */
  absent?: ColumnChunk[];
  bytes: number;
}

export class Copies {
  private readonly held = new Map<string, Copy>();

  constructor(private readonly folder: string) {}

  /** Removes the copies that these pieces do not need, and those that have grown large. */
  keepFor(pieces: readonly Piece[]): void {
    for (const [location, { path, bytes }] of this.held) {
      if (bytes < MOST_KEPT_BYTES && pieces.some(({ parquet }) => parquet.location === location)) continue;
      rmSync(path, { force: true });
      this.held.delete(location);
    }
  }

  /** A local path that holds a piece's `wanted` columns. */
  async fetch(db: Database, piece: Piece, columns: readonly FileColumn[], wanted: number[]): Promise<string> {
    const { parquet, name, start, rows, whole } = piece;
    const store = await storeOf(parquet.location);
    if (!isRemote(parquet.location)) return store.fetch(parquet, '');
    const copy = this.held.get(parquet.location) ?? { path: `${this.folder}/${randomUUID()}.parquet`, bytes: 0 };
    this.held.set(parquet.location, copy);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    if (!copy.absent && (parquet.size <= SMALL_FILE || (whole && wanted.length === columns.length))) {
      await store.fetch(parquet, copy.path);
      copy.absent = [];
    }
    copy.absent ??= await chunksOf(db, await fetchFooter(parquet, name, copy.path));
    const needed = new Set(selectChunks(copy.absent, { columns, wanted, start, end: start + rows }));
    await store.fetch(parquet, copy.path, [...needed].map(rangeOf));
    copy.absent = copy.absent.filter((chunk) => !needed.has(chunk));
    copy.bytes += sum([...needed].map(({ size }) => size));
    return copy.path;
  }
}
