/** A classifier's metrics from integer counts, which shards can make apart and merge in any order. */
import { range, sum } from '../arrays';
import { type Curves, flagMetrics, type Histogram, mergeHistograms, rankingCurves, rankingMetrics } from './ranking';

export interface ClassCounts {
  /** [true class][predicted class]. The last row is for labels that the model does not know. */
  confusion: Float64Array;
  /** For each class, its probability in the other rows and then in its own. */
  scores: Histogram[];
  /** Labelled rows that have no prediction. */
  unjudged: number;
}

export interface ClassFigures extends Curves {
  rows: number;
  precision: number;
  recall: number;
  f1: number;
  rocAuc: number;
  averagePrecision: number;
}

const ALL_BINS = 1 << 18;
const CURVE_POINTS = 200;
/** With more classes than this, none has curves, unless it is the positive one. */
const MOST_CURVES = 32;
/** A class is rare below this part of an even share of the rows. */
const RARE = 0.2;

export class ClassCounter {
  private readonly confusion: Float64Array;
  /** [class][own or other][bin] */
  private readonly bins: Uint32Array;
  private readonly size: number;
  private unjudged = 0;

  constructor(private readonly classes: number) {
    this.size = Math.floor(ALL_BINS / classes);
    this.confusion = new Float64Array((classes + 1) * classes);
    this.bins = new Uint32Array(2 * classes * this.size);
  }

  /** A label or a prediction of NaN is none. `probabilities` is [row][class]. */
  add(labels: Float64Array, predicted: Float64Array, probabilities: Float64Array): void {
    const { classes, size, bins } = this;
    for (let row = 0; row < labels.length; row++) {
      if (Number.isNaN(labels[row])) continue;
      if (Number.isNaN(probabilities[row * classes])) {
        this.unjudged++;
        continue;
      }
      this.confusion[labels[row] * classes + predicted[row]]++;
      for (let c = 0; c < classes; c++)
        bins[(2 * c + Number(c === labels[row])) * size + Math.ceil(probabilities[row * classes + c] * (size - 1))]++;
    }
  }

  finish(): ClassCounts {
    const { size, confusion, unjudged } = this;
    const scores = Array.from(range(2 * this.classes), (i): Histogram => {
      const occupied: number[] = [];
      for (let bin = 0; bin < size; bin++) if (this.bins[i * size + bin]) occupied.push(bin);
      const counts = new Float64Array(occupied.map((bin) => this.bins[i * size + bin]));
      return { bins: new Uint32Array(occupied), counts };
    });
    return { confusion, scores, unjudged };
  }
}

export function addClassCounts(a: ClassCounts, b: ClassCounts): ClassCounts {
  return {
    confusion: a.confusion.map((count, i) => count + b.confusion[i]),
    scores: a.scores.map((own, i) => mergeHistograms(own, b.scores[i])),
    unjudged: a.unjudged + b.unjudged,
  };
}

export interface ClassReport {
  metrics: Record<string, number>;
  classes: Partial<ClassFigures>[];
  confusion: number[][];
  /** Rows whose label the model does not know. They count as wrong. */
  unknown: number;
}

/**
 * Precision, recall, F1 and the ranking metrics are the positive class's, or without one the plain mean over the classes
 * that have rows. Accuracy comes first, unless a class is rare.
 */
export function reportClasses({ confusion, scores }: ClassCounts, positive: number): ClassReport {
  const count = scores.length / 2;
  const table = Array.from(range(count + 1), (c) => [...confusion.subarray(c * count, (c + 1) * count)]);
  const rows = sum(confusion);
  const classes = Array.from(range(count), (c): Partial<ClassFigures> => {
    const positives = sum(table[c]);
    const flagged = sum(table.map((row) => row[c]));
    const { precision, recall, f1 } = flagMetrics({ rows, positives, flagged, hits: table[c][c] });
    const own = { rows: positives, precision, recall, f1 };
    if (positives === 0 || positives === rows) return own;
    const pair = [scores[2 * c + 1], scores[2 * c]] as const;
    const curves = count <= MOST_CURVES || c === positive ? rankingCurves(...pair, CURVE_POINTS) : {};
    return { ...own, ...rankingMetrics(...pair), ...curves };
  });
  const present = classes.filter((own) => own.rows);
  const mean = (some: Partial<ClassFigures>[], name: Exclude<keyof ClassFigures, keyof Curves>): number => {
    const values = some.flatMap((own) => own[name] ?? []);
    return sum(values) / values.length;
  };
  const names = ['averagePrecision', 'rocAuc', 'precision', 'recall', 'f1'] as const;
  const entries: [string, number][] = names.map((name) => [
    name,
    mean(positive < 0 ? present : [classes[positive]], name),
  ]);
  entries.push(['balancedAccuracy', mean(present, 'recall')]);
  const isSkewed = present.some(({ rows: own = 0 }) => own < (RARE * rows) / present.length);
  entries.splice(isSkewed ? entries.length : 0, 0, ['accuracy', sum(classes.map((_, c) => table[c][c])) / rows]);
  const metrics = Object.fromEntries(entries.filter(([, value]) => !Number.isNaN(value)));
  return { metrics, classes, confusion: table.slice(0, count), unknown: sum(table[count]) };
}
