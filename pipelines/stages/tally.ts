/** The counts that each shard makes as it is scored, and their merge. */
import { addClassCounts, ClassCounter, type ClassCounts } from '../../algorithms/metrics/classes';
import type { Cells } from '../../data/encoding/batch';
import { ClassReader } from '../../data/encoding/classes';
import { SCORE_BINS } from '../../data/results/alerts';
import type { StoredFile } from '../../data/store/store';
import { addGlimpses, type Glimpse, Glimpser } from './glimpse';
import type { Judged } from './judge';
import { type LabelCount, LabelCounter, mergeLabelCounts } from './labels';

export interface Tally {
  rows: number;
  flagged: number;
  flaggedScores: Float64Array;
  /** For each source: its missing values, and its values outside the model's vocabulary. */
  missing: Float64Array;
  unseen: Float64Array;
  labels: LabelCount[];
  /** A classifier's counts, in place of `labels`. */
  classes?: ClassCounts;
  glimpse: Glimpse;
  /** Files that hold the flagged rows: the result's own, or what was picked from them. */
  alerts: StoredFile[];
}

function countMissing(values: Float64Array): number {
  let missing = 0;
  for (let row = 0; row < values.length; row++) if (Number.isNaN(values[row])) missing++;
  return missing;
}

export class Tallier {
  private readonly tally: Omit<Tally, 'glimpse'>;
  private readonly glimpser: Glimpser;
  private readonly labels?: LabelCounter;
  private classes?: ClassCounter;
  private codes?: ClassReader;

  constructor(sources: number, tableRows: number, label?: string) {
    this.glimpser = new Glimpser(sources, tableRows);
    this.tally = {
      rows: 0,
      flagged: 0,
      flaggedScores: new Float64Array(SCORE_BINS),
      missing: new Float64Array(sources),
      unseen: new Float64Array(sources),
      labels: [],
      alerts: [],
    };
    this.labels = label === undefined ? undefined : new LabelCounter(label);
  }

  /** `batch` has the cells of each source, and then those of the label. */
  add(rowIds: Float64Array, batch: Cells[], judged: Judged): void {
    const { scores, flags, unseen, classes } = judged;
    this.glimpser.add(rowIds, batch, judged);
    const { tally } = this;
    tally.rows += scores.length;
    for (let row = 0; row < flags.length; row++) {
      if (!flags[row]) continue;
      tally.flagged++;
      tally.flaggedScores[Math.min(SCORE_BINS - 1, Math.floor(scores[row] * SCORE_BINS))]++;
    }
    for (let source = 0; source < tally.missing.length; source++) {
      tally.missing[source] += countMissing(batch[source].numbers);
      tally.unseen[source] += unseen?.[source] ?? 0;
    }
    const labels = batch[tally.missing.length];
    if (!classes) this.labels?.add(labels, scores, flags);
    else if (this.labels) {
      this.classes ??= new ClassCounter(classes.names.length);
      this.codes ??= new ClassReader(classes.names);
      this.classes.add(this.codes.read(labels), classes.predicted, classes.probabilities);
    }
  }

  finish(): Tally {
    return {
      ...this.tally,
      glimpse: this.glimpser.finish(),
      labels: this.labels?.finish() ?? [],
      classes: this.classes?.finish(),
    };
  }
}

export function addTallies(a: Tally, b: Tally, label = ''): Tally {
  return {
    rows: a.rows + b.rows,
    flagged: a.flagged + b.flagged,
    flaggedScores: a.flaggedScores.map((count, bin) => count + b.flaggedScores[bin]),
    missing: a.missing.map((count, i) => count + b.missing[i]),
    unseen: a.unseen.map((count, i) => count + b.unseen[i]),
    labels: mergeLabelCounts(label, [...a.labels, ...b.labels]),
    classes: a.classes && b.classes ? addClassCounts(a.classes, b.classes) : (a.classes ?? b.classes),
    glimpse: addGlimpses(a.glimpse, b.glimpse),
    alerts: [...a.alerts, ...b.alerts],
  };
}
