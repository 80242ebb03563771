/** What a report is made from, beside the summary. */
import type { Reason } from '../data/encoding/reasons';
import type { Point } from './charts';

export interface ReportedRow {
  file: string;
  row: number;
  /** The values of the `--id` columns. */
  ids: string[];
  score: number;
  reasons?: Reason[];
}

export interface Pictures {
  top: ReportedRow[];
  /** Scores in equal bins from 0 to 1. */
  histogram: number[];
  /** The columns with the largest shares of the flagged rows' reasons. */
  drivers: [column: string, share: number][];
  scatter?: { x: string; y: string; ordinary: Point[]; flagged: Point[] };
}

/** The parts of summary.json that every report shows. */
export interface RunFacts {
  version: string;
  pipeline: string;
  rows: number;
  flagged: number;
  files: number;
  seconds: number;
  threshold?: number;
  metrics?: Record<string, number>;
  model?: { hash: string; kind: string; method: string };
  settings: { id?: string[]; top?: number };
  columns: { name: string; role: string; reason: string; missing?: number; unseen?: number }[];
  drift?: { column: string; index: number; change: string }[];
  warnings: string[];
  stages: { name: string; tasks: number; seconds: number }[];
  cost?: { dollars: number };
}
