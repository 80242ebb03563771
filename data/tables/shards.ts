/** Cuts files into shards, each one task's work. A pure planner: it needs only the footers. */
import { counted, InputError } from '../errors';
import { LIMITS } from '../limits';
import { isRemote, type StoredFile } from '../store/store';
import type { RowGroup } from './footer';

/** Rows `start` to `start + rows` of a file. */
export interface Piece {
  name: string;
  parquet: StoredFile;
  layout: number;
  start: number;
  rows: number;
  /** Whether that is all of the file. */
  whole: boolean;
}

export interface Shard {
  /** The table's number for the shard's first row. */
  firstRow: number;
  rows: number;
  bytes: number;
  pieces: Piece[];
}

export const SHARD_BYTES = 64 << 20;
const SHARD_ROWS = 500_000;
const FEWEST_ROWS = 4096;
const SHARD_FILES = 64;
/** A slice decodes its row group's dictionaries and some pages again, which costs about as much as this many rows. */
const SLICE_ROWS = 100_000;

export class ShardPlanner {
  readonly shards: Shard[] = [];
  rows = 0;
  bytes = 0;

  constructor(
    private readonly shardRows?: number,
    private readonly shardBytes: number = SHARD_BYTES,
    /** The most bytes of files that one thread should get. */
    private readonly threadBytes: number = Number.POSITIVE_INFINITY,
  ) {}

  /** Small row groups share a shard. A large one is sliced, unless it is remote and each slice would fetch it all. */
  add(file: { name: string; parquet: StoredFile; groups: RowGroup[] }, layout: number): void {
    const { name, parquet, groups } = file;
    const fileRows = groups.reduce((total, group) => total + group.rows, 0);
    const mostRows = this.shardRows ?? SHARD_ROWS;
    let start = 0;
    for (const group of groups) {
      const wanted = Math.ceil(
        Math.max(
          group.rows / mostRows,
          Math.min(group.bytes / this.shardBytes, group.rows / (2 * SLICE_ROWS)),
          Math.min((parquet.size * group.rows) / fileRows / this.threadBytes, group.rows / FEWEST_ROWS),
        ),
      );
      const slices = Math.min(group.rows, isRemote(parquet.location) && !this.shardRows ? 1 : wanted);
      for (let slice = 0; slice < slices; slice++) {
        const rows = Math.floor(((slice + 1) * group.rows) / slices) - Math.floor((slice * group.rows) / slices);
        const bytes = (group.bytes * rows) / group.rows;
        const shard = this.shardWithRoom(rows, bytes, mostRows, start === 0);
        const last = shard.pieces.at(-1);
        const piece = last?.parquet === parquet ? last : { name, parquet, layout, start, rows: 0, whole: false };
        if (piece !== last) shard.pieces.push(piece);
        piece.rows += rows;
        piece.whole = piece.rows === fileRows;
        shard.rows += rows;
        shard.bytes += bytes;
        start += rows;
        this.rows += rows;
        this.bytes += bytes;
      }
    }
  }

  /** A table with no rows has one empty shard, so that it still gives a well-typed result. */
  finish(): Shard[] {
    return this.shards.length ? this.shards : [{ firstRow: 0, rows: 0, bytes: 0, pieces: [] }];
  }

  private shardWithRoom(rows: number, bytes: number, mostRows: number, newFile: boolean): Shard {
    const last = this.shards.at(-1);
    const fits = last && last.rows + rows <= mostRows && last.bytes + bytes <= this.shardBytes;
    if (fits && !(newFile && last.pieces.length === SHARD_FILES)) return last;
    if (this.shards.length === LIMITS.shards) {
      throw new InputError(
        `The input needs more than ${counted(LIMITS.shards)} shards, the limit. Raise --shard-rows, or split the job.`,
      );
    }
    const shard = { firstRow: this.rows, rows: 0, bytes: 0, pieces: [] };
    this.shards.push(shard);
    return shard;
  }
}
