/** Counts scores and flags for each value of a label, and turns the counts into metrics. */
import { sum } from '../../algorithms/arrays';
import {
  binOf,
  EMPTY_HISTOGRAM,
  flagMetrics,
  type Histogram,
  histogramOf,
  mergeHistograms,
  rankingMetrics,
} from '../../algorithms/metrics/ranking';
import { CellCache, type Cells } from '../../data/encoding/batch';
import { counted, InputError, quoted, quotedList } from '../../data/errors';
import { LIMITS } from '../../data/limits';

export interface LabelCount {
  value: string;
  rows: number;
  flagged: number;
  scores: Histogram;
}

export function tooManyClasses(label: string): InputError {
  return new InputError(
    `The label ${quoted(label)} has more than ${counted(LIMITS.classes)} different values, the limit. A label names classes; it cannot be an amount or an identifier.`,
  );
}

export class LabelCounter {
  private readonly classes: { value: string; flagged: number; bins: number[] }[] = [];
  private readonly cache: CellCache;

  constructor(label: string) {
    const codes = new Map<string, number>();
    this.cache = new CellCache(LIMITS.classes, (value) => {
      if (!codes.has(value)) codes.set(value, this.classes.push({ value, flagged: 0, bins: [] }) - 1);
      if (codes.size > LIMITS.classes) throw tooManyClasses(label);
      return codes.get(value) as number;
    });
  }

  /** Rows with no label, or no score, are not counted. */
  add(labels: Cells, scores: Float64Array, flags: Uint8Array): void {
    const codes = new Float64Array(scores.length);
    this.cache.map(labels, codes);
    for (let row = 0; row < codes.length; row++) {
      if (Number.isNaN(codes[row] + scores[row])) continue;
      const own = this.classes[codes[row]];
      own.bins.push(binOf(scores[row]));
      own.flagged += flags[row];
    }
  }

  finish(): LabelCount[] {
    return this.classes.map(({ value, flagged, bins }) => ({
      value,
      flagged,
      rows: bins.length,
      scores: histogramOf(new Uint32Array(bins)),
    }));
  }
}

function join(counts: LabelCount[]): Omit<LabelCount, 'value'> {
  const scores = counts.map((count) => count.scores).reduce(mergeHistograms, EMPTY_HISTOGRAM);
  return { rows: sum(counts.map(({ rows }) => rows)), flagged: sum(counts.map(({ flagged }) => flagged)), scores };
}

export function mergeLabelCounts(label: string, counts: LabelCount[]): LabelCount[] {
  const values = [...new Set(counts.map(({ value }) => value))];
  if (values.length > LIMITS.classes) throw tooManyClasses(label);
  return values.map((value) => ({ value, ...join(counts.filter((count) => count.value === value)) }));
}

/** The label's values that mark an anomaly. */
function anomalousValues(counts: LabelCount[], positive?: string): string[] {
  const values = counts.toSorted((a, b) => b.rows - a.rows).map(({ value }) => value);
  if (positive !== undefined) return values.filter((value) => value === positive);
  const normal = values.find((value) => /^(0|false|no|normal\.?|benign)$/i.test(value));
  return values.filter((value) => value !== (normal ?? values[0]));
}

export function anomalyMetrics(
  label: string,
  counts: LabelCount[],
  positive?: string,
): { metrics?: Record<string, number>; positive: string[]; warnings: string[] } {
  const anomalous = anomalousValues(counts, positive);
  const [bad, good] = [true, false].map((side) =>
    join(counts.filter(({ value }) => anomalous.includes(value) === side)),
  );
  if (bad.rows === 0 || good.rows === 0) {
    const values = counts.length ? `only ${quotedList(counts.map(({ value }) => value))}` : 'no value';
    return {
      positive: anomalous,
      warnings: [
        `There are no metrics, since they need both anomalies and ordinary rows, and the label ${quoted(label)} has ${values}.`,
      ],
    };
  }
  const flags = flagMetrics({
    rows: bad.rows + good.rows,
    positives: bad.rows,
    flagged: bad.flagged + good.flagged,
    hits: bad.flagged,
  });
  const warnings =
    counts.length > 2 && positive === undefined
      ? [`The metrics count ${quotedList(anomalous)} as anomalies. Name one value with --positive.`]
      : [];
  return { metrics: { ...rankingMetrics(bad.scores, good.scores), ...flags }, positive: anomalous, warnings };
}
