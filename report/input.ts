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

/** The parts of summary.json about classes. */
export interface ClassFacts {
  label?: { column: string; positive: string[] };
  classes?: ({ value: string; roc?: Point[]; precisionRecall?: Point[] } & Partial<
    Record<'rows' | 'precision' | 'recall' | 'f1' | 'rocAuc' | 'averagePrecision', number>
  >)[];
  confusion?: number[][];
  importance?: { column: string; share: number }[];
  reduction?: {
    method: string;
    reason: string;
    features: number;
    selected: number;
    extracted: number;
    candidates: { method: string; selected: number; extracted: number; brier: number }[];
  };
}

export interface StreamFacts {
  stream?: { timeline: { firstRow: number; meanScore: number | null; highestScore: number | null; flagged: number }[] };
}
