/**
 * Drift: how far a column's values have moved from those that a model learned. It is the population stability index,
 * Σ (p − q) ln(p / q), over ten bins of equal count for a number, or over a code's commonest values.
 */
import { clamp, lowerBound, sum } from '../../algorithms/arrays';
import type { Field } from './fields';

/** One field of the training sample. Its last two shares are those of any other code, and of a missing value. */
export interface Baseline {
  /** For a number, the upper ends of all its bins but the last. */
  edges: Float64Array;
  shares: Float32Array;
  rows: number;
}

export interface Drift {
  column: string;
  /** Under 0.1 is usually read as no change, and over 0.25 as a large one. */
  index: number;
  change: string;
}

const BINS = 10;
const CODES = 24;
const BASELINE_CELLS = 100_000;
const LARGE = 0.25;

function binShares({ levels, part }: Field, edges: Float64Array, values: Float64Array): Float32Array {
  const bins = levels ? Math.min(part === 'category' ? levels - 1 : levels, CODES) : edges.length + 1;
  const counts = new Float32Array(bins + 2);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    counts[Number.isNaN(value) ? bins + 1 : levels ? Math.min(value, bins) : lowerBound(edges, value)]++;
  }
  return counts.map((count) => count / (values.length || 1));
}

/** The distinct deciles of the finite values. */
function decilesOf(values: Float64Array): Float64Array {
  const sorted = values.toSorted();
  let [start, end] = [0, sorted.length];
  while (start < end && !Number.isFinite(sorted[start])) start++;
  while (start < end && !Number.isFinite(sorted[end - 1])) end--;
  const edges = new Set<number>();
  for (let bin = 1; bin < BINS && start < end; bin++)
    edges.add(sorted[start + Math.floor((bin * (end - start)) / BINS)]);
  return new Float64Array(edges);
}

/** `values` has each field's sample, in random order. */
export function fitBaselines(fields: readonly Field[], values: readonly Float64Array[]): Baseline[] {
  return fields.map((field, i) => {
    const some = values[i].subarray(0, clamp(Math.floor(BASELINE_CELLS / fields.length), 256, 4096));
    const edges = field.levels ? new Float64Array() : decilesOf(some);
    return { edges, shares: binShares(field, edges, some), rows: some.length };
  });
}

function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

function describeChange(
  { part }: Field,
  { edges, shares: before }: Baseline,
  after: Float32Array,
  nameOf: (code: number) => string,
): string {
  const moved = (name: string, from: number, to: number): string =>
    `${name} went from ${percent(from)} to ${percent(to)} of rows`;
  const gaps = before.map((share, bin) => Math.abs(after[bin] - share));
  const widest = gaps.indexOf(Math.max(...gaps));
  if (widest === before.length - 1) return moved('missing values', before[widest], after[widest]);
  if (part !== 'number')
    return moved(widest === before.length - 2 ? 'rare or new values' : nameOf(widest), before[widest], after[widest]);
  const above = (shares: Float32Array, edge: number): number => sum(shares.subarray(edge + 1, -2));
  const shifts = edges.map((_, edge) => Math.abs(above(after, edge) - above(before, edge)));
  const edge = shifts.indexOf(Math.max(...shifts));
  return moved(`values above ${Number(edges[edge]?.toPrecision(6))}`, above(before, edge), above(after, edge));
}

/** A field's drift, if it is large and more than chance would give in so few rows. */
export function measureDrift(
  field: Field,
  baseline: Baseline,
  values: Float64Array,
  nameOf: (code: number) => string,
): Omit<Drift, 'column'> | undefined {
  const shares = binShares(field, baseline.edges, values);
  const least = Math.max(0.001, 0.5 / values.length);
  const index = sum(
    Float64Array.from(
      shares,
      (share, bin) =>
        (share - baseline.shares[bin]) * Math.log(Math.max(least, share) / Math.max(least, baseline.shares[bin])),
    ),
  );
  const chance = 3 * shares.length * (1 / values.length + 1 / baseline.rows);
  return index > LARGE + chance
    ? { index: Number(index.toPrecision(3)), change: describeChange(field, baseline, shares, nameOf) }
    : undefined;
}
