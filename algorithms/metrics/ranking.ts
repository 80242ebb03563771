/** Ranking metrics from integer histograms of scores, which shards can count apart and merge in any order. */

const BINS = 1 << 24;

/** The occupied bins of a histogram of scores in 0..1, in rising order, and their counts. */
export interface Histogram {
  bins: Uint32Array;
  counts: Float64Array;
}

export function binOf(score: number): number {
  return Math.floor(score * BINS);
}

/** Counts bin numbers. Sorts `bins` in place. */
export function histogramOf(bins: Uint32Array): Histogram {
  bins.sort();
  const counts = new Float64Array(bins.length);
  let size = 0;
  for (let i = 0; i < bins.length; i++) {
    if (size === 0 || bins[i] !== bins[size - 1]) bins[size++] = bins[i];
    counts[size - 1]++;
  }
  return { bins: bins.slice(0, size), counts: counts.slice(0, size) };
}

/** Visits the bins that either histogram occupies, in rising order. */
function walk(a: Histogram, b: Histogram, visit: (bin: number, inA: number, inB: number) => void): void {
  for (let i = 0, j = 0; i < a.bins.length || j < b.bins.length; ) {
    const [nextA, nextB] = [i < a.bins.length ? a.bins[i] : BINS + 1, j < b.bins.length ? b.bins[j] : BINS + 1];
    visit(Math.min(nextA, nextB), nextA <= nextB ? a.counts[i++] : 0, nextB <= nextA ? b.counts[j++] : 0);
  }
}

export const EMPTY_HISTOGRAM: Histogram = { bins: new Uint32Array(), counts: new Float64Array() };

export function mergeHistograms(a: Histogram, b: Histogram): Histogram {
  const bins = new Uint32Array(a.bins.length + b.bins.length);
  const counts = new Float64Array(bins.length);
  let size = 0;
  walk(a, b, (bin, inA, inB) => {
    bins[size] = bin;
    counts[size++] = inA + inB;
  });
  return { bins: bins.slice(0, size), counts: counts.slice(0, size) };
}

/** ROC-AUC and average precision, as scikit-learn defines them. Both histograms must hold a row. */
export function rankingMetrics(positive: Histogram, negative: Histogram): { rocAuc: number; averagePrecision: number } {
  const [positives, negatives] = [positive, negative].map(({ counts }) => counts.reduce((a, b) => a + b, 0));
  let positivesLeft = positives;
  let negativesLeft = negatives;
  let pairs = 0;
  let precision = 0;
  walk(positive, negative, (_, hits, misses) => {
    pairs += hits * (negatives - negativesLeft + misses / 2);
    precision += (hits * positivesLeft) / (positivesLeft + negativesLeft);
    positivesLeft -= hits;
    negativesLeft -= misses;
  });
  return { rocAuc: pairs / (positives * negatives), averagePrecision: precision / positives };
}

export interface Curves {
  /** [false positive rate, true positive rate], from the highest threshold down. */
  roc: [number, number][];
  /** [recall, precision], at the same thresholds. */
  precisionRecall: [number, number][];
}

/** Up to `most` points of each curve, evenly spaced along them. Both histograms must hold a row. */
export function rankingCurves(positive: Histogram, negative: Histogram, most: number): Curves {
  const [positives, negatives] = [positive, negative].map(({ counts }) => counts.reduce((a, b) => a + b, 0));
  const points: [hits: number, misses: number][] = [];
  let [hits, misses, last] = [positives, negatives, Number.POSITIVE_INFINITY];
  walk(positive, negative, (_, inPositive, inNegative) => {
    const step = Math.floor(((hits / positives + misses / negatives) / 2) * (most - 2));
    if (step < last) points.push([hits, misses]);
    last = step;
    hits -= inPositive;
    misses -= inNegative;
  });
  const short = (value: number): number => Number(value.toPrecision(4));
  points.reverse();
  return {
    roc: [[0, 0], ...points].map(([tp, fp]) => [short(fp / negatives), short(tp / positives)]),
    precisionRecall: points.map(([tp, fp]) => [short(tp / positives), short(tp / (tp + fp))]),
  };
}

export interface FlagMetrics {
  accuracy: number;
  precision: number;
  recall: number;
  f1: number;
}

export function flagMetrics(counts: { rows: number; positives: number; flagged: number; hits: number }): FlagMetrics {
  const { rows, positives, flagged, hits } = counts;
  return {
    accuracy: (rows - positives - flagged + 2 * hits) / rows,
    precision: hits / (flagged || 1),
    recall: hits / (positives || 1),
    f1: (2 * hits) / (positives + flagged || 1),
  };
}
