/**
 * The balanced reduce (RSKP, from Mao and Geng's PRFITN). Each mapper combines its own records and stores them in key
 * order. The keys are then cut into ranges that hold equal numbers of records, one for each reducer, so that skewed
 * keys leave no straggler. A reducer fetches only its range of each mapper's records.
 *
 * A record is `width` doubles, of which the first is its key.
 */
import { concat, lowerBound, orderOf, range, sum } from '../algorithms/arrays';
import { mapLimited } from '../data/parallel';
import { storeOf } from '../data/store/store';
import type { Run } from './run';

export interface RecordKind {
  width: number;
  /** Folds the record at `from` into the one at `into`, which has the same key. The order must not matter. */
  combine(target: Float64Array, into: number, source: Float64Array, from: number): void;
}

/** A mapper's stored records, and the key of every `step`-th one. */
export interface Emitted {
  name: string;
  records: number;
  step: number;
  marks: Float64Array;
}

export interface Partition {
  mappers: Emitted[];
  /** Reducer r takes the keys from `cuts[r]` up to, but not including, `cuts[r + 1]`. */
  cuts: Float64Array;
}

/** Marks in a reducer's share of a mapper's records. A cut can miss by no more than one step of each mapper. */
const MARKS_PER_REDUCER = 64;

/** Sorts records by key, and combines those that share one. */
export function combineRecords({ width, combine }: RecordKind, records: Float64Array): Float64Array {
  const keys = new Float64Array(records.length / width).map((_, i) => records[i * width]);
  const combined = new Float64Array(records.length);
  let end = 0;
  for (const i of orderOf(keys)) {
    if (end > 0 && combined[end - width] === keys[i]) combine(combined, end - width, records, i * width);
    else for (let j = 0; j < width; j++) combined[end++] = records[i * width + j];
  }
  return combined.subarray(0, end);
}

export async function emit(
  run: Run,
  name: string,
  kind: RecordKind,
  raw: Float64Array,
  reducers: number,
): Promise<Emitted> {
  const combined = combineRecords(kind, raw);
  const records = combined.length / kind.width;
  const step = Math.max(1, Math.floor(records / (reducers * MARKS_PER_REDUCER)));
  const marks = Float64Array.from(range(Math.ceil(records / step)), (i) => combined[i * step * kind.width]);
  await (await storeOf(run.job.work)).put(run.locate(name), new Uint8Array(combined.buffer, 0, combined.byteLength));
  return { name, records, step, marks };
}

export function partition(mappers: Emitted[], reducers: number): Partition {
  const marks = concat(
    Float64Array,
    mappers.map((mapper) => mapper.marks),
  );
  const steps = mappers.flatMap(({ marks, step, records }) =>
    Array.from(marks, (_, i) => Math.min(step, records - i * step)),
  );
  const share = sum(steps) / reducers;
  const cuts = new Float64Array(reducers + 1).fill(Number.POSITIVE_INFINITY);
  cuts[0] = Number.NEGATIVE_INFINITY;
  let below = 0;
  let next = 1;
  for (const i of orderOf(marks)) {
    while (next < reducers && below >= next * share) cuts[next++] = marks[i];
    below += steps[i];
  }
  return { mappers, cuts };
}

/** Every mapper's records in one reducer's range, not yet combined with each other's. */
export async function fetchRange(
  run: Run,
  { mappers, cuts }: Partition,
  width: number,
  reducer: number,
): Promise<Float64Array> {
  const [low, high] = [cuts[reducer], cuts[reducer + 1]];
  const store = await storeOf(run.job.work);
  const parts = await mapLimited(mappers, 16, async ({ name, records, step, marks }) => {
    const start = Math.max(0, lowerBound(marks, low) - 1) * step;
    const end = Math.min(records, lowerBound(marks, high) * step);
    const fetched = new Float64Array(Math.max(0, end - start) * width);
    if (end > start)
      new Uint8Array(fetched.buffer).set(await store.get(run.locate(name), [8 * width * start, 8 * width * end]));
    let [first, last] = [0, fetched.length];
    while (first < last && fetched[first] < low) first += width;
    while (last > first && fetched[last - width] >= high) last -= width;
    return fetched.subarray(first, last);
  });
  return concat(Float64Array, parts);
}

export async function reduceRange(
  run: Run,
  ranges: Partition,
  kind: RecordKind,
  reducer: number,
): Promise<Float64Array> {
  return combineRecords(kind, await fetchRange(run, ranges, kind.width, reducer));
}
