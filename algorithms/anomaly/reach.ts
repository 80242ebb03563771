/** How far some rows lie from each other, by L1 distance. */
import { clamp, quantile } from '../arrays';
import { Workspace } from '../kernels/workspace';
import type { Points } from '../points';

export interface Reaches {
  /** Each row's mean distance to its neighbourhood. */
  own: Float64Array;
  /** The harmonic mean of its neighbours' reaches. */
  nearby: Float64Array;
}

/** The reaches for each share of the rows that makes a neighbourhood. `points` are at least two, with no missing value. */
export function reachesOf({ rows, width, values }: Points, shares: number[]): Reaches[] {
  const length = 16 * Math.ceil(rows / 16);
  const space = new Workspace(4 * length * (width + rows + 1));
  const { kernels } = space;
  const [padded, distances, densities] = [width, rows, 1].map((count) => space.allocate(Float32Array, count * length));
  for (let f = 0; f < width; f++) padded.set(values.subarray(f * rows, (f + 1) * rows), f * length);
  kernels.pairDistances(padded.byteOffset, rows, length, width, distances.byteOffset);
  const eachRow = (value: (from: number, row: number) => number): Float64Array =>
    new Float64Array(rows).map((_, row) => value(distances.byteOffset + 4 * length * row, row));
  return shares.map((share) => {
    const radii = eachRow((from) => kernels.radiusOf(from, length, clamp(Math.ceil(share * rows), 1, rows - 1)));
    const raw = eachRow((from, row) => kernels.meanWithin(from, length, radii[row], from));
    // Duplicates have no reach at all.
    const floor = Math.max(0.02 * quantile(raw.slice(), 0.5), 0.003);
    const own = raw.map((reach) => reach + floor);
    densities.set(own.map((reach) => 1 / reach));
    return {
      own,
      nearby: eachRow((from, row) => 1 / kernels.meanWithin(from, length, radii[row], densities.byteOffset)),
    };
  });
}
