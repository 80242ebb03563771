/**
 * Codes each feature in a byte: 0 for a missing value, and 1 to 255 for its bins. Up to 255 distinct numbers get a bin
 * each. More are cut at quantiles, finer in the tails, where rare classes tend to lie.
 */
import { concat } from '../arrays';
import { Workspace } from '../kernels/workspace';

const MOST_BINS = 255;
/** A bin in the far tail holds this share of an even bin's rows. */
const TAIL = 0.15;
export const MIDDLE_RANK = 128;

export interface FeatureBins {
  /** For each bin, the highest value in it. Nothing is above the last. */
  tops: Float64Array;
  /** For each bin, the rank of its middle row, from 0 to 255. */
  ranks: Uint8Array;
  isSet: boolean;
}

/** Many features' bins. Those of feature f, with the missing one, are from `starts[f]` up to `starts[f + 1]`. */
export interface Bins {
  starts: Int32Array;
  tops: Float64Array;
  ranks: Uint8Array;
  /** 1 for a category, whose bins have no order. */
  isSet: Uint8Array;
}

/** The distinct values in rising order, and their counts. `zeros` more rows hold 0. */
function countValues(sample: Float64Array, zeros: number): { values: number[]; counts: number[] } {
  const sorted = sample.toSorted();
  const values: number[] = [];
  const counts: number[] = [];
  const add = (value: number, count: number): void => {
    if (values.length > 0 && values[values.length - 1] === value) counts[counts.length - 1] += count;
    else {
      values.push(value);
      counts.push(count);
    }
  };
  let waiting = zeros;
  for (let i = 0; i < sorted.length && !Number.isNaN(sorted[i]); i++) {
    if (waiting && sorted[i] >= 0) {
      add(0, waiting);
      waiting = 0;
    }
    add(sorted[i], 1);
  }
  if (waiting) add(0, waiting);
  return { values, counts };
}

export function fitNumber(sample: Float64Array, zeros = 0): FeatureBins {
  const { values, counts } = countValues(sample, zeros);
  const rows = counts.reduce((total, count) => total + count, 0);
  // One very common value must not use up the bins of the others.
  const heaviest = Math.max(1, (2 * rows) / MOST_BINS);
  const mass = counts.reduce((total, count) => total + Math.min(count, heaviest), 0);
  const target = (bin: number): number => {
    const t = bin / MOST_BINS;
    return mass * (TAIL * t + (1 - TAIL) * t * t * (3 - 2 * t));
  };
  const tops = [Number.NEGATIVE_INFINITY];
  const ranks = [MIDDLE_RANK];
  let [start, end, passed, next] = [0, 0, 0, 1];
  for (let i = 0; i < values.length; i++) {
    const isLast = i === values.length - 1;
    end += counts[i];
    passed += Math.min(counts[i], heaviest);
    if (values.length > MOST_BINS && !isLast) {
      const reach = passed + Math.min(counts[i + 1], heaviest) / 2;
      if (next === MOST_BINS || reach < target(next)) continue;
      while (next < MOST_BINS && reach >= target(next)) next++;
    }
    const middle = values[i] / 2 + values[i + 1] / 2;
    const between = middle >= values[i] && middle < values[i + 1] ? middle : values[i];
    tops.push(isLast ? Number.POSITIVE_INFINITY : between);
    ranks.push(Math.floor((128 * (start + end)) / rows));
    start = end;
  }
  if (values.length === 0) return { tops: Float64Array.of(0, 1 / 0), ranks: Uint8Array.of(128, 128), isSet: false };
  return { tops: new Float64Array(tops), ranks: new Uint8Array(ranks), isSet: false };
}

/** Codes are in order of frequency. Past 254 of them, the rest share the last bin. */
export function fitCategory(codes: number): FeatureBins {
  const size = 1 + Math.min(codes, MOST_BINS);
  const tops = new Float64Array(size).map((_, bin) => (bin === size - 1 ? Number.POSITIVE_INFINITY : bin - 1));
  return { tops, ranks: new Uint8Array(size).fill(MIDDLE_RANK), isSet: true };
}

export function joinBins(features: readonly FeatureBins[]): Bins {
  const starts = new Int32Array(features.length + 1);
  for (let f = 0; f < features.length; f++) starts[f + 1] = starts[f] + features[f].tops.length;
  const tops = features.map((feature) => feature.tops);
  const ranks = features.map((feature) => feature.ranks);
  const isSet = Uint8Array.from(features, (feature) => Number(feature.isSet));
  return { starts, tops: concat(Float64Array, tops), ranks: concat(Uint8Array, ranks), isSet };
}

export function binsOf({ starts, tops, ranks, isSet }: Bins, feature: number): FeatureBins {
  const [start, end] = [starts[feature], starts[feature + 1]];
  return { tops: tops.subarray(start, end), ranks: ranks.subarray(start, end), isSet: isSet[feature] === 1 };
}

const BINNED_AT_ONCE = 2048;
let binner: { kernels: Workspace['kernels']; tops: Float64Array; values: Float64Array; bins: Uint8Array } | undefined;

/** Writes each value's bin to `out`, from `at`. */
export function binValues(tops: Float64Array, values: Float64Array, out: Uint8Array, at: number): void {
  if (!binner) {
    const space = new Workspace(9 * BINNED_AT_ONCE);
    const [tops, values] = [MOST_BINS + 1, BINNED_AT_ONCE].map((length) => space.allocate(Float64Array, length));
    binner = { kernels: space.kernels, tops, values, bins: space.allocate(Uint8Array, BINNED_AT_ONCE) };
  }
  binner.tops.set(tops);
  for (let start = 0; start < values.length; start += BINNED_AT_ONCE) {
    const count = Math.min(BINNED_AT_ONCE, values.length - start);
    binner.values.set(count === values.length ? values : values.subarray(start, start + count));
    binner.kernels.findBins(
      binner.values.byteOffset,
      count,
      binner.tops.byteOffset,
      tops.length - 1,
      binner.bins.byteOffset,
    );
    out.set(binner.bins.subarray(0, count), at + start);
  }
}
