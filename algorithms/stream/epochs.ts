/**
 * When a stream's detector is refitted, and on which rows. Both depend on row numbers alone, so a shard can start
 * anywhere. The memory is a weighted sample by exponential keys (Efraimidis and Spirakis, 2006) whose weights grow
 * with the row number, so that old rows fade without any key changing. That makes two memories mergeable.
 */
import { select } from '../arrays';
import { hashUnit } from '../random';

/** These first rows have no score. */
export const WARM_UP = 128;
export const MEMORY_ROWS = 2048;
/** A row this much older is e times less likely to be remembered. */
const FADE = 65_536;
const LONGEST_EPOCH = 65_536;

/** The epoch that holds a row. The first is the warm-up, and each is half as long as all before it, up to a limit. */
export function epochOf(row: number): { start: number; end: number } {
  let start = 0;
  let end = WARM_UP;
  while (end <= row && end < 2 * LONGEST_EPOCH) [start, end] = [end, end + (end >> 1)];
  if (end > row) return { start, end };
  start = row - ((row - end) % LONGEST_EPOCH);
  return { start, end: start + LONGEST_EPOCH };
}

/** The memory holds the rows for which this is lowest. */
export function priorityOf(key: number, row: number): number {
  return Math.log(-Math.log(1 - hashUnit(key, row))) - row / FADE;
}

/** The highest of `priorities` that the memory has room for. */
export function memoryLimit(priorities: Float64Array): number {
  return priorities.length > MEMORY_ROWS ? select(priorities.slice(), MEMORY_ROWS - 1) : Number.POSITIVE_INFINITY;
}
