/** What scoring keeps for the report and for drift: the scores' spread and course, a few rows by hash, and the highest flagged rows. */
import { hashUnit, keyFor } from '../../algorithms/random';
import { type Cells, cellText } from '../../data/encoding/batch';
import { addTimelines, countRows, emptyTimeline, type Timeline } from '../../data/stream/timeline';
import type { Judged } from './judge';

export interface GlimpsedRow {
  score: number;
  flagged: boolean;
  /** Each source's number, or its text. Null where it is missing or not finite. */
  values: (number | string | null)[];
}

export interface Glimpse {
  /** Scores in equal bins from 0 to 1. */
  histogram: Float64Array;
  timeline: Timeline;
  sample: GlimpsedRow[];
  /** The highest first. */
  flagged: GlimpsedRow[];
}

const BINS = 200;
const SAMPLE_ROWS = 2000;
const FLAGGED_ROWS = 400;
const MOST_CELLS = 200_000;
const KEY = keyFor(0, 'glimpse');

function rowsWithin(most: number, width: number): number {
  return Math.min(most, Math.floor((MOST_CELLS * most) / SAMPLE_ROWS / Math.max(1, width)));
}

function highest(rows: GlimpsedRow[]): GlimpsedRow[] {
  return rows.sort((a, b) => b.score - a.score).slice(0, rowsWithin(FLAGGED_ROWS, rows[0]?.values.length ?? 0));
}

export class Glimpser {
  private readonly glimpse: Glimpse;
  private readonly share: number;
  /** A flagged row must pass this to be among the highest. */
  private lowest = -1;

  constructor(
    private readonly sources: number,
    tableRows: number,
  ) {
    this.glimpse = { histogram: new Float64Array(BINS), timeline: emptyTimeline(tableRows), sample: [], flagged: [] };
    this.share = rowsWithin(SAMPLE_ROWS, sources) / tableRows;
  }

  add(rowIds: Float64Array, batch: Cells[], { scores, flags }: Judged): void {
    const { glimpse } = this;
    const rowAt = (row: number): GlimpsedRow => ({
      score: scores[row] || 0,
      flagged: flags[row] === 1,
      values: batch
        .slice(0, this.sources)
        .map((cells) =>
          !Number.isFinite(cells.numbers[row]) ? null : cells.text ? cellText(cells, row) : cells.numbers[row],
        ),
    });
    countRows(glimpse.timeline, rowIds[0], scores, flags);
    for (let row = 0; row < scores.length; row++) {
      if (scores[row] >= 0) glimpse.histogram[Math.min(BINS - 1, Math.floor(scores[row] * BINS))]++;
      if (hashUnit(KEY, rowIds[row]) < this.share) glimpse.sample.push(rowAt(row));
      if (!flags[row] || scores[row] <= this.lowest) continue;
      if (glimpse.flagged.push(rowAt(row)) <= 2 * rowsWithin(FLAGGED_ROWS, this.sources)) continue;
      glimpse.flagged = highest(glimpse.flagged);
      this.lowest = glimpse.flagged.at(-1)?.score ?? 1;
    }
  }

  finish(): Glimpse {
    return { ...this.glimpse, flagged: highest(this.glimpse.flagged) };
  }
}

export function addGlimpses(a: Glimpse, b: Glimpse): Glimpse {
  return {
    histogram: a.histogram.map((count, bin) => count + b.histogram[bin]),
    timeline: addTimelines(a.timeline, b.timeline),
    sample: [...a.sample, ...b.sample],
    flagged: highest([...a.flagged, ...b.flagged]),
  };
}
