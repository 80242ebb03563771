/** The labelled rows that a forest learns from: their folds, and samples of them that keep rare classes whole. */
import { range, sum } from '../arrays';
import { hash32, hashUnit, keyFor } from '../random';
import { type Matrix, pickRows } from './matrix';

export const FOLDS = 5;

export interface Examples {
  matrix: Matrix;
  labels: Uint16Array;
  folds: Uint8Array;
  /** What a row of each class weighs. */
  weights: Float64Array;
}

export function countClasses(labels: Uint16Array, classes: number): Float64Array {
  const counts = new Float64Array(classes);
  for (let row = 0; row < labels.length; row++) counts[labels[row]]++;
  return counts;
}

/** Deals each class's rows to the folds, a round at a time, each round from a random first fold. */
export function dealFolds(labels: Uint16Array, classes: number, seed: number): Uint8Array {
  const key = keyFor(seed, 'folds');
  const dealt = new Int32Array(classes);
  return new Uint8Array(labels.length).map((_, row) => {
    const turn = dealt[labels[row]]++;
    return (turn + (hash32(key, Math.floor(turn / FOLDS) * classes + labels[row]) >>> 8)) % FOLDS;
  });
}

/**
 * The share of each class to keep for about `size` rows in all. Every class keeps the same share, except that half of
 * the room goes first to the smallest classes.
 */
export function keptShares(counts: ArrayLike<number>, size: number): Float64Array {
  const rows = sum(counts);
  if (rows <= size) return new Float64Array(counts.length).fill(1);
  const floor = size / (2 * counts.length);
  const kept = (share: number): number[] => Array.from(counts, (n) => Math.min(n, Math.max(floor, share * n)));
  let [low, high] = [0, 1];
  for (let step = 0; step < 50; step++) {
    if (sum(kept((low + high) / 2)) > size) high = (low + high) / 2;
    else low = (low + high) / 2;
  }
  return Float64Array.from(kept(low), (n, label) => (counts[label] ? n / counts[label] : 1));
}

/** About `size` of the examples, weighted back to stand for them all. */
export function sampleExamples(examples: Examples, size: number, seed: number): Examples {
  const { matrix, labels, folds, weights } = examples;
  if (matrix.rows <= size) return examples;
  const shares = keptShares(countClasses(labels, weights.length), size);
  const key = keyFor(seed, `examples-${size}`);
  const rows = range(matrix.rows).filter((row) => hashUnit(key, row) < shares[labels[row]]);
  return {
    matrix: pickRows(matrix, rows),
    labels: Uint16Array.from(rows, (row) => labels[row]),
    folds: Uint8Array.from(rows, (row) => folds[row]),
    weights: weights.map((weight, label) => weight / shares[label]),
  };
}

/** Up to `most` rows outside a fold, evenly spaced. */
export function rowsOutside({ folds }: Examples, fold: number, most: number): Int32Array {
  const rows = range(folds.length).filter((row) => folds[row] !== fold);
  return rows.length <= most ? rows : range(most).map((i) => rows[Math.floor((i * rows.length) / most)]);
}
