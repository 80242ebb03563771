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
