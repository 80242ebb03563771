/** Cuts files into shards, each one task's work. A pure planner: it needs only the footers. */
import { clamp } from '../../algorithms/arrays';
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
const SHARD_FILES = 64;
/** A slice decodes its row group's dictionaries and some pages again, so it should have this many rows… */
const SLICE_ROWS = 200_000;
/** …or, if a thread would have no shard without it, this many. */
const FEWEST_ROWS = 4096;

/** How one machine's threads share an input. */
export interface Sharing {
  threads: number;
  /** The size of its files. */
  inputBytes: number;
  /** The least of it, once decoded, that is worth a thread. */
  threadBytes: number;
}

const ALONE: Sharing = { threads: 1, inputBytes: Number.POSITIVE_INFINITY, threadBytes: SHARD_BYTES };

export class ShardPlanner {
  readonly shards: Shard[] = [];
  rows = 0;
  bytes = 0;
  private readonly shardBytes: number;

  constructor(
    private readonly shardRows?: number,
    private readonly sharing: Sharing = ALONE,
  ) {
    // Threads finish together only if each has several shards.
    this.shardBytes = clamp(sharing.inputBytes / (2 * sharing.threads), SHARD_BYTES / 4, SHARD_BYTES);
  }

  /** Small row groups share a shard. A large one is sliced, unless it is remote and each slice would fetch it all. */
  add(file: { name: string; parquet: StoredFile; groups: RowGroup[] }, layout: number): void {
    const { name, parquet, groups } = file;
    const fileRows = groups.reduce((total, group) => total + group.rows, 0);
    const mostRows = this.shardRows ?? SHARD_ROWS;
    const { threads, inputBytes, threadBytes } = this.sharing;
    let start = 0;
    for (const group of groups) {
      const dueThreads = Math.round((threads * parquet.size * group.rows) / fileRows / inputBytes);
      const wanted = Math.max(
        Math.ceil(group.rows / mostRows),
        Math.ceil(Math.min(group.bytes / this.shardBytes, group.rows / SLICE_ROWS)),
        Math.floor(Math.min(dueThreads, group.bytes / threadBytes, group.rows / FEWEST_ROWS)),
      );
      const slices = Math.min(group.rows, isRemote(parquet.location) && !this.shardRows ? 1 : wanted);
      for (let slice = 0; slice < slices; slice++) {
        const rows = Math.floor(((slice + 1) * group.rows) / slices) - Math.floor((slice * group.rows) / slices);
        const bytes = (group.bytes * rows) / group.rows;
        const shard = (slice === 0 && this.shardWithRoom(rows, bytes, mostRows, start === 0)) || this.newShard();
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

  private shardWithRoom(rows: number, bytes: number, mostRows: number, newFile: boolean): Shard | undefined {
    const last = this.shards.at(-1);
    const fits = last && last.rows + rows <= mostRows && last.bytes + bytes <= this.shardBytes;
    return fits && !(newFile && last.pieces.length === SHARD_FILES) ? last : undefined;
  }

  private newShard(): Shard {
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
