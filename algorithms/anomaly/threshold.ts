import { quantile } from '../arrays';

/** The share of rows that would pass the threshold if the tail of the scores stayed exponential. */
const TAIL = 1e-3;
/** The stretches of the tail that are extrapolated, as shares of rows above their ends. */
const STRETCHES = [
  [0.1, 0.02],
  [0.2, 0.05],
];

/**
 * The score that clean rows would hardly ever pass, going by how fast the scores thin out. Anomalies flatten the
 * stretch that they reach into, so the lower estimate stands.
 */
export function tailThreshold(scores: Float64Array): number {
  const copy = scores.slice();
  const estimates = STRETCHES.map(([wide, narrow]) => {
    const [low, high] = [quantile(copy, 1 - wide), quantile(copy, 1 - narrow)];
    return high + ((high - low) * Math.log(narrow / TAIL)) / Math.log(wide / narrow);
  });
  return Math.min(...estimates);
}

/** The score that `rate` of `scores` pass, or fewer where they tie. */
export function rateThreshold(scores: Float64Array, rate: number): number {
  return quantile(scores.slice(), 1 - rate);
}
