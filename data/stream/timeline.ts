/** A run's scores over time, in buckets of equal rows. Its sums are whole numbers, so shards add up in any order. */
import { binOf } from '../../algorithms/metrics/ranking';

export interface TimelineBucket {
  /** The run's number for the bucket's first row. */
  firstRow: number;
  /** Null if all of its rows are of the warm-up. */
  meanScore: number | null;
  highestScore: number | null;
  flagged: number;
}

export interface Timeline {
  bucketRows: number;
  scored: Float64Array;
  bins: Float64Array;
  highest: Float64Array;
  flagged: Float64Array;
}

const MOST_BUCKETS = 500;

export function emptyTimeline(rows: number): Timeline {
  const bucketRows = Math.max(1, Math.ceil(rows / MOST_BUCKETS));
  const make = (): Float64Array => new Float64Array(Math.ceil(rows / bucketRows));
  return { bucketRows, scored: make(), bins: make(), highest: make(), flagged: make() };
}

export function countRows(timeline: Timeline, firstRow: number, scores: Float64Array, flags: Uint8Array): void {
  const { bucketRows, scored, bins, highest, flagged } = timeline;
  for (let row = 0; row < scores.length; row++) {
    if (Number.isNaN(scores[row])) continue;
    const bucket = Math.floor((firstRow + row) / bucketRows);
    scored[bucket]++;
    bins[bucket] += binOf(scores[row]);
    highest[bucket] = Math.max(highest[bucket], scores[row]);
    flagged[bucket] += flags[row];
  }
}

export function addTimelines(a: Timeline, b: Timeline): Timeline {
  const added = (name: 'scored' | 'bins' | 'flagged'): Float64Array => a[name].map((own, i) => own + b[name][i]);
  const highest = a.highest.map((own, i) => Math.max(own, b.highest[i]));
  return { bucketRows: a.bucketRows, scored: added('scored'), bins: added('bins'), highest, flagged: added('flagged') };
}

export function bucketsOf({ bucketRows, scored, bins, highest, flagged }: Timeline): TimelineBucket[] {
  return Array.from(scored, (count, i) => ({
    firstRow: i * bucketRows,
    meanScore: count ? Number((bins[i] / count / binOf(1)).toFixed(6)) : null,
    highestScore: count ? highest[i] : null,
    flagged: flagged[i],
  }));
}
