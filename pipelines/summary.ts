/** summary.json. docs/results.md describes it for users. */
import type { ClassFigures } from '../algorithms/metrics/classes';
import type { Drift } from '../data/encoding/drift';
import type { Role } from '../data/encoding/roles';
import { storeOf } from '../data/store/store';
import type { StreamSettings } from '../data/stream/state';
import type { TimelineBucket } from '../data/stream/timeline';
import { baseName } from '../data/tables/inputs';
import type { Pictures, ReportedRow } from '../report/input';
import { renderReport } from '../report/report';
import type { Cost } from './cost';
import type { PipelineName, Settings } from './options';
import { type Run, shared } from './run';

export interface ColumnSummary {
  name: string;
  type?: string;
  role: Role;
  reason: string;
  /** For a feature: its missing values, and those too rare or too new for the model to know. */
  missing?: number;
  unseen?: number;
  /** How its name or type in the result differs from the input's. */
  changes?: string[];
}

export type TopRow = ReportedRow;

export interface StageTime {
  name: string;
  tasks: number;
  seconds: number;
}

export interface ClassSummary extends Partial<ClassFigures> {
  value: string;
  /** The result column of its probability. */
  column?: string;
}

/** What `train` did to the features, and how it grew its trees. A `brier` score is held out, and lower is better. */
export interface ReductionSummary {
  asked: string;
  method: string;
  reason: string;
  /** The features before reduction, and those that a tree gets: as they are, and extracted. */
  features: number;
  selected: number;
  extracted: number;
  /** The groups of trees. With five, each was fitted without a fifth of the rows, which it alone judges. */
  groups: number;
  candidates: { method: string; selected: number; extracted: number; brier: number }[];
}

export interface TreeRules {
  cut: string;
  splitFeatures: number;
  minLeaf: number;
  grouping: string;
}

export interface ForestSummary extends TreeRules {
  trees: number;
  /** The labelled rows that the trees drew from. */
  rows: number;
  candidates: (TreeRules & { brier: number })[];
}

export interface StreamSummary extends StreamSettings {
  /** The rows that the state had learned before this run, and the last file of them. */
  rowsBefore: number;
  previousFile: string | null;
  /** The last file that the new state has learned. */
  lastFile: string | null;
  /** This run's rows that have no score. */
  warmUpRows: number;
  timeline: TimelineBucket[];
}

export interface Summary {
  tool: 'shardwood';
  version: string;
  pipeline: PipelineName;
  rows: number;
  flagged: number;
  /** The rows in alerts.parquet. */
  alerts: number;
  files: number;
  shards: number;
  /** The model's own. With `--top`, the run's highest rows are flagged instead. */
  threshold?: number;
  label?: { column: string; positive: string[] };
  metrics?: Record<string, number>;
  classes?: ClassSummary[];
  /** Rows by true class and then by predicted class, both in the order of `classes`. */
  confusion?: number[][];
  /** Each column's share of the impurity that the splits removed, highest first. */
  importance?: { column: string; share: number }[];
  reduction?: ReductionSummary;
  forest?: ForestSummary;
  model?: { hash: string; kind: string; method: string };
  stream?: StreamSummary;
  /** From `predict`: the columns that have moved away from the training data. */
  drift?: Drift[];
  top: TopRow[];
  columns: ColumnSummary[];
  warnings: string[];
  settings: Settings;
  stages: StageTime[];
  seconds: number;
  /** For a run on Lambda. */
  cost?: Cost;
}

/** What only the engine knows. */
export type EngineFacts = Pick<Summary, 'stages' | 'seconds' | 'cost'>;

export type Findings = Omit<Summary, keyof EngineFacts>;

export const FINDINGS = shared<Findings>('findings');

export const PICTURES = shared<Pictures>('pictures');

/** Writes summary.json and report.html. */
export async function writeSummary(run: Run, facts: EngineFacts): Promise<Summary> {
  const summary = { ...(await FINDINGS.load(run)), ...facts };
  const { out, inputs } = run.job;
  const store = await storeOf(out);
  const source = baseName(inputs[0]) + (inputs.length > 1 ? ' and more' : '');
  await store.put(`${out}/report.html`, renderReport(source, summary, await PICTURES.load(run)));
  await store.put(`${out}/summary.json`, `${JSON.stringify(summary, null, 2)}\n`);
  return summary;
}

/** The content of error.json. */
export function errorReport(error: Error, more: object = {}): string {
  return `${JSON.stringify({ tool: 'shardwood', error: error.name, message: error.message, ...more }, null, 2)}\n`;
}
