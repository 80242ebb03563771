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

/** Merges two runs of records, each in key order with no key twice, into `out` at `start`. Returns the new end. */
function mergeRuns(
  { width, combine }: RecordKind,
  a: Float64Array,
  b: Float64Array,
  out: Float64Array,
  start: number,
): number {
  let end = start;
  for (let i = 0, j = 0; i < a.length || j < b.length; end += width) {
    if (j === b.length || (i < a.length && a[i] <= b[j])) {
      for (let k = 0; k < width; k++) out[end + k] = a[i++];
      if (j === b.length || out[end] !== b[j]) continue;
      combine(out, end, b, j);
      j += width;
    } else for (let k = 0; k < width; k++) out[end + k] = b[j++];
  }
  return end;
}

/** Sorts records by key, and combines those that share one. It merges the runs that are in order already. */
export function combineRecords(kind: RecordKind, records: Float64Array): Float64Array {
  let starts = [0];
  for (let at = kind.width; at < records.length; at += kind.width)
    if (records[at] <= records[at - kind.width]) starts.push(at);
  let merged = records;
  let spare: Float64Array | undefined;
  while (starts.length > 1) {
    const [source, bounds] = [merged, [...starts, merged.length, merged.length]];
    const out = spare ?? new Float64Array(source.length);
    const run = (i: number): Float64Array => source.subarray(bounds[i], bounds[i + 1]);
    let end = 0;
    starts = [];
    for (let i = 0; i < bounds.length - 2; i += 2) {
      starts.push(end);
      end = mergeRuns(kind, run(i), run(i + 1), out, end);
    }
    spare = source === records ? undefined : source;
    merged = out.subarray(0, end);
  }
  return merged;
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
  await (await storeOf(run.job.work)).put(
    run.locate(name),
    new Uint8Array(combined.buffer, combined.byteOffset, combined.byteLength),
  );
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
