/**
 * Information gain, the first step of DRIGFN in Mao and Geng's PRFITN. We depart from it in judging a gain by a G-test,
 * since a column of many values gains much by chance, and in counting it once without each fold.
 */
import { clamp, sum } from '../arrays';
import { binsOf, type FeatureBins } from '../forest/bins';
import { countClasses, type Examples, FOLDS } from '../forest/examples';
import { columnOf, countDense, type SparseColumns } from '../forest/matrix';

export interface Gains {
  /** f32[feature][fold]: without that fold, how many standard deviations the gain lies above chance. */
  evidence: Float32Array;
  /** The features that predict the label all by themselves. */
  giveaways: number[];
}

const ROWS_A_CELL = 8;
const LOGS = Float64Array.from({ length: 4096 }, (_, n) => n && n * Math.log(n));

function nLogN(n: number): number {
  return n < LOGS.length ? LOGS[n] : n * Math.log(n);
}

/** The mutual information of counts in [level][class], in nats, times the rows, and its degrees of freedom. */
export function information(counts: Int32Array, levels: number, classes: number): { total: number; freedom: number } {
  let [total, rows, usedLevels, usedClasses] = [0, 0, 0, 0];
  for (let level = 0; level < levels; level++) {
    let own = 0;
    for (let at = level * classes; at < (level + 1) * classes; at++) {
      own += counts[at];
      total += nLogN(counts[at]);
    }
    total -= nLogN(own);
    rows += own;
    usedLevels += Number(own > 0);
  }
  for (let label = 0; label < classes; label++) {
    let own = 0;
    for (let level = 0; level < levels; level++) own += counts[level * classes + label];
    total -= nLogN(own);
    usedClasses += Number(own > 0);
  }
  return {
    total: Math.max(0, total + nLogN(rows)),
    freedom: Math.max(0, usedLevels - 1) * Math.max(0, usedClasses - 1),
  };
}

/** The G statistic as a normal deviate, by Wilson and Hilferty's cube root. */
function evidenceOf({ total, freedom }: { total: number; freedom: number }): number {
  if (freedom === 0) return -100;
  const variance = 2 / (9 * freedom);
  return (Math.exp(Math.log((2 * total) / freedom) / 3) - 1 + variance) / Math.sqrt(variance);
}

/** Joins a feature's bins into at most `most` levels and one for missing values. Returns how many there are. */
export function coarsen({ ranks, isSet }: FeatureBins, most: number, levelOf: Uint8Array): number {
  for (let bin = 1; bin < ranks.length; bin++)
    levelOf[bin] = isSet ? Math.min(bin, most) : 1 + ((ranks[bin] * most) >> 8);
  return isSet ? Math.min(ranks.length, most + 1) : most + 1;
}

/** Whether a few stretches of a number, or a category's values, tell nearly all that there is to know of the class. */
function givesAway(column: Uint8Array, labels: Uint16Array, classes: number, isSet: boolean, entropy: number): boolean {
  const counts = new Int32Array(256 * classes);
  for (let row = 0; row < labels.length; row++) counts[column[row] * classes + labels[row]]++;
  let [stretches, last] = [0, -1];
  for (let bin = 0; bin < 256; bin++) {
    const own = counts.subarray(bin * classes, (bin + 1) * classes);
    if (sum(own) === 0) continue;
    const commonest = own.indexOf(Math.max(...own));
    stretches += Number(isSet || commonest !== last);
    last = commonest;
  }
  return 10 * stretches <= labels.length && information(counts, 256, classes).total > 0.95 * entropy;
}

/** Counts (level, class) for the features from `start` to `end`. A sparse one costs only its listed rows. */
export function countGains({ matrix, labels, folds, weights }: Examples, start: number, end: number): Gains {
  const classes = weights.length;
  const stride = FOLDS * classes;
  const entropy = nLogN(matrix.rows) - sum(countClasses(labels, classes).map(nLogN));
  const most = 2 * clamp(Math.round(Math.sqrt(matrix.rows / (ROWS_A_CELL * classes)) / 3), 1, 8);
  const places = Uint16Array.from(labels, (label, row) => folds[row] * classes + label);
  const totals = countClasses(places, stride);
  const [levelOf, spare] = [new Uint8Array(256), new Uint8Array(matrix.rows)];
  const [counts, whole, rest] = [stride, classes, classes].map((size) => new Int32Array(256 * size));
  const gains: Gains = { evidence: new Float32Array(FOLDS * (end - start)), giveaways: [] };
  for (let feature = start; feature < end; feature++) {
    const bins = binsOf(matrix.bins, feature);
    const levels = coarsen(bins, bins.isSet ? 255 : most, levelOf);
    counts.fill(0, 0, levels * stride);
    const own = feature - countDense(matrix);
    if (own < 0) {
      const column = columnOf(matrix, feature, spare);
      for (let row = 0; row < column.length; row++) counts[levelOf[column[row]] * stride + places[row]]++;
    } else {
      const { starts, rows, cells, zeros } = matrix.sparse as SparseColumns;
      const zero = levelOf[zeros[own]] * stride;
      counts.set(totals, zero);
      for (let i = starts[own]; i < starts[own + 1]; i++) {
        counts[zero + places[rows[i]]]--;
        counts[levelOf[cells[i]] * stride + places[rows[i]]]++;
      }
    }
    whole.fill(0, 0, levels * classes);
    for (let fold = 0; fold < FOLDS; fold++) addFold(whole, whole, counts, levels, classes, fold, 1);
    for (let fold = 0; fold < FOLDS; fold++) {
      addFold(rest, whole, counts, levels, classes, fold, -1);
      gains.evidence[(feature - start) * FOLDS + fold] = evidenceOf(information(rest, levels, classes));
    }
    const isStrong = information(whole, levels, classes).total > 0.15 * entropy;
    if (isStrong && givesAway(columnOf(matrix, feature, spare), labels, classes, bins.isSet, entropy))
      gains.giveaways.push(feature);
  }
  return gains;
}

/** out[level][class] = base[level][class] + sign · counts[level][fold][class] */
function addFold(
  out: Int32Array,
  base: Int32Array,
  counts: Int32Array,
  levels: number,
  classes: number,
  fold: number,
  sign: number,
): void {
  for (let level = 0, at = 0; level < levels; level++) {
    for (let label = 0; label < classes; label++, at++)
      out[at] = base[at] + sign * counts[(level * FOLDS + fold) * classes + label];
  }
}
