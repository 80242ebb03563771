/** The counts that each shard makes as it is scored, and their merge. */
import type { Cells } from '../../data/encoding/batch';
import type { Field } from '../../data/encoding/fields';
import type { Rows } from '../../data/model/anomalies';
import type { StoredFile } from '../../data/store/store';
import type { Judged } from './judge';
import { type LabelCount, LabelCounter, mergeLabelCounts } from './labels';

export interface Tally {
  rows: number;
  flagged: number;
  /** For each field: its missing values, and its values outside the model's vocabulary. */
  missing: Float64Array;
  unseen: Float64Array;
  labels: LabelCount[];
  /** Files of flagged rows. */
  alerts: StoredFile[];
}

function countMissing(values: Float64Array): number {
  let missing = 0;
  for (let row = 0; row < values.length; row++) if (Number.isNaN(values[row])) missing++;
  return missing;
}

function countEqual(values: ArrayLike<number>, wanted: number): number {
  let count = 0;
  for (let row = 0; row < values.length; row++) if (values[row] === wanted) count++;
  return count;
}

export class Tallier {
  private readonly tally: Tally;
  private readonly labels?: LabelCounter;

  constructor(
    private readonly fields: readonly Field[],
    label?: string,
  ) {
    const zeros = (): Float64Array => new Float64Array(fields.length);
    this.tally = { rows: 0, flagged: 0, missing: zeros(), unseen: zeros(), labels: [], alerts: [] };
    this.labels = label === undefined ? undefined : new LabelCounter(label);
  }

  add({ count, values }: Rows, { scores, flags }: Judged, labels: Cells): void {
    const { tally } = this;
    tally.rows += count;
    tally.flagged += countEqual(flags, 1);
    this.fields.forEach(({ part, levels }, field) => {
      tally.missing[field] += countMissing(values[field]);
      if (part === 'category') tally.unseen[field] += countEqual(values[field], levels - 1);
    });
    this.labels?.add(labels, scores, flags);
  }

  finish(): Tally {
    return { ...this.tally, labels: this.labels?.finish() ?? [] };
  }
}

export function addTallies(a: Tally, b: Tally, label = ''): Tally {
  return {
    rows: a.rows + b.rows,
    flagged: a.flagged + b.flagged,
    missing: a.missing.map((count, i) => count + b.missing[i]),
    unseen: a.unseen.map((count, i) => count + b.unseen[i]),
    labels: mergeLabelCounts(label, [...a.labels, ...b.labels]),
    alerts: [...a.alerts, ...b.alerts],
  };
}
