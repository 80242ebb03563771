/** summary.json. docs/results.md describes it for users. */
import type { Reason } from '../data/encoding/reasons';
import type { Role } from '../data/encoding/roles';
import { storeOf } from '../data/store/store';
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

export interface TopRow {
  file: string;
  row: number;
  /** The values of the `--id` columns. */
  ids: string[];
  score: number;
  reasons?: Reason[];
}

export interface StageTime {
  name: string;
  tasks: number;
  seconds: number;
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
  model?: { hash: string; kind: string; method: string };
  top: TopRow[];
  columns: ColumnSummary[];
  warnings: string[];
  settings: Settings;
  stages: StageTime[];
  seconds: number;
}

/** What only the engine knows. */
export type EngineFacts = Pick<Summary, 'stages' | 'seconds'>;

export type Findings = Omit<Summary, keyof EngineFacts>;

export const FINDINGS = shared<Findings>('findings');

export async function writeSummary(run: Run, facts: EngineFacts): Promise<Summary> {
  const summary = { ...(await FINDINGS.load(run)), ...facts };
  await (await storeOf(run.job.out)).put(`${run.job.out}/summary.json`, `${JSON.stringify(summary, null, 2)}\n`);
  return summary;
}

/** The content of error.json. */
export function errorReport(error: Error, more: object = {}): string {
  return `${JSON.stringify({ tool: 'shardwood', error: error.name, message: error.message, ...more }, null, 2)}\n`;
}
