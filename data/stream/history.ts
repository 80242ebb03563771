/**
 * The rows that a stream keeps: the memory as it was when the epoch began, the memory as it is now, and the latest rows.
 * All else is computed from them. The histories of consecutive stretches join into that of the whole.
 */
import { lowerBound, pick } from '../../algorithms/arrays';
import { keyFor } from '../../algorithms/random';
import { epochOf, MEMORY_ROWS, memoryLimit, priorityOf } from '../../algorithms/stream/epochs';
import { recentRows } from '../../algorithms/stream/method';
import { type Cells, cellText, textCells } from '../encoding/batch';
import type { Kind } from '../tables/types';

export type Values = Float64Array | (string | null)[];

/** Some of a stream's rows, in order. */
export interface Kept {
  rowIds: Float64Array;
  columns: Values[];
}

/** Rows gather until there are this many to spare, and are then thinned at once. */
const SPARE_ROWS = 4096;
const CACHED_TEXTS = 8192;

export function hasValue(values: Values): boolean {
  return Array.isArray(values) ? values.some((text) => text !== null) : values.some((value) => !Number.isNaN(value));
}

export function keptCells({ columns }: Kept, kinds: readonly Kind[]): Cells[] {
  return columns.map((values, i) => (Array.isArray(values) ? textCells(values) : { kind: kinds[i], numbers: values }));
}

export function sliceCells(batch: readonly Cells[], start: number, end: number): Cells[] {
  return batch.map(({ kind, numbers, text }) => ({
    kind,
    numbers: numbers.subarray(start, end),
    text: text && ((row) => text(start + row)),
  }));
}

/** One column of the kept rows. It turns to text when text first comes, since until then it can have had no value. */
class Store {
  private values: Values;
  private cache?: { keys: Float64Array; texts: (string | null)[] };

  constructor(room: number) {
    this.values = new Float64Array(room);
  }

  /** Writes cells from `start` up to `end` at `at`. */
  write(at: number, cells: Cells, start: number, end: number): void {
    const { numbers } = cells;
    if (!cells.text && !Array.isArray(this.values)) {
      this.values.set(numbers.subarray(start, end), at);
      return;
    }
    const values = this.asText();
    this.cache ??= { keys: new Float64Array(CACHED_TEXTS).fill(Number.NaN), texts: new Array(CACHED_TEXTS).fill(null) };
    const { keys, texts } = this.cache;
    for (let row = start; row < end; row++) {
      const key = numbers[row];
      const slot = key & (CACHED_TEXTS - 1);
      if (keys[slot] !== key) {
        keys[slot] = key;
        texts[slot] = Number.isNaN(key) ? null : cellText(cells, row);
      }
      values[at + row - start] = texts[slot];
    }
  }

  copy(at: number, from: Values, start: number, end: number): void {
    const isText = Array.isArray(this.values);
    const empty = isText ? null : Number.NaN;
    const known = hasValue(from);
    const values: Record<number, unknown> = known && Array.isArray(from) ? this.asText() : this.values;
    for (let row = start; row < end; row++) values[at + row - start] = known ? from[row] : empty;
  }

  pick(rows: Int32Array): Values {
    const { values } = this;
    return Array.isArray(values) ? Array.from(rows, (row) => values[row]) : pick(values, rows);
  }

  keepOnly(rows: Int32Array): void {
    const { values } = this;
    if (Array.isArray(values)) for (let i = 0; i < rows.length; i++) values[i] = values[rows[i]];
    else keepOnly(values, rows);
  }

  private asText(): (string | null)[] {
    if (!Array.isArray(this.values)) this.values = new Array(this.values.length).fill(null);
    return this.values;
  }
}

function keepOnly(values: Float64Array, rows: Int32Array): void {
  for (let i = 0; i < rows.length; i++) values[i] = values[rows[i]];
}

function rowsWhere(count: number, test: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(count);
  let found = 0;
  for (let row = 0; row < count; row++) if (test(row)) rows[found++] = row;
  return rows.subarray(0, found);
}

export class History {
  /** The number of the next row. */
  next: number;
  private count = 0;
  private readonly key: number;
  private readonly recent: number;
  private readonly rowIds: Float64Array;
  private readonly priorities: Float64Array;
  private readonly stores: Store[];

  constructor(width: number, { window, seed }: { window: number; seed: number }, firstRow = 0) {
    this.next = firstRow;
    this.key = keyFor(seed, 'memory');
    this.recent = recentRows(window);
    const room = 2 * MEMORY_ROWS + this.recent + SPARE_ROWS;
    this.rowIds = new Float64Array(room);
    this.priorities = new Float64Array(room);
    this.stores = Array.from({ length: width }, () => new Store(room));
  }

  /** Appends the next `count` rows. */
  add(batch: readonly Cells[], count: number): void {
    const first = this.next;
    this.append(
      count,
      (row) => first + row,
      (store, column, start, end) => store.write(this.count, batch[column], start, end),
    );
  }

  /** Appends what was kept of the stretch that comes next. */
  join({ rowIds, columns }: Kept): this {
    this.append(
      rowIds.length,
      (row) => rowIds[row],
      (store, column, start, end) => store.copy(this.count, columns[column], start, end),
    );
    return this;
  }

  /** All that a later row can depend on. */
  kept(): Kept {
    return this.pick(this.needed());
  }

  /** The memory as it was before `row`, which must be the next one or the first of its epoch. */
  memory(row: number): Kept {
    const count = this.placeOf(row);
    const limit = memoryLimit(this.priorities.subarray(0, count));
    return this.pick(rowsWhere(count, (i) => this.priorities[i] <= limit));
  }

  /** The rows from a recent one on. */
  since(row: number): Kept {
    const start = this.placeOf(row);
    return this.pick(rowsWhere(this.count, (i) => i >= start));
  }

  private append(
    count: number,
    rowId: (row: number) => number,
    write: (store: Store, column: number, start: number, end: number) => void,
  ): void {
    const { rowIds, priorities, stores } = this;
    for (let start = 0; start < count; ) {
      if (this.count === rowIds.length) this.thin();
      const end = Math.min(count, start + rowIds.length - this.count);
      for (let column = 0; column < stores.length; column++) write(stores[column], column, start, end);
      for (; start < end; start++, this.count++) {
        rowIds[this.count] = rowId(start);
        priorities[this.count] = priorityOf(this.key, rowIds[this.count]);
      }
      this.next = rowIds[this.count - 1] + 1;
    }
  }

  private placeOf(row: number): number {
    return lowerBound(this.rowIds.subarray(0, this.count), row);
  }

  private needed(): Int32Array {
    const { priorities, count } = this;
    const earlier = this.placeOf(epochOf(this.next).start);
    const recent = this.placeOf(this.next - this.recent);
    const [then, now] = [earlier, count].map((end) => memoryLimit(priorities.subarray(0, end)));
    return rowsWhere(count, (i) => i >= recent || priorities[i] <= (i < earlier ? then : now));
  }

  private thin(): void {
    const rows = this.needed();
    keepOnly(this.rowIds, rows);
    keepOnly(this.priorities, rows);
    for (const store of this.stores) store.keepOnly(rows);
    this.count = rows.length;
  }

  private pick(rows: Int32Array): Kept {
    return { rowIds: pick(this.rowIds, rows), columns: this.stores.map((store) => store.pick(rows)) };
  }
}
