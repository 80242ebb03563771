/** What the stages that write results need from a model, whatever its kind. */
import { BOOLEAN, DOUBLE, type DuckDBType, LIST, STRUCT, VARCHAR } from '@duckdb/node-api';
import type { Output } from '../../data/duckdb/chunk';
import { type Anomalies, AnomalyModel, type Rows } from '../../data/model/anomalies';
import type { Model } from '../../data/model/model';

export interface Judged {
  /** What ranks the rows: from 0 to 1. */
  scores: Float64Array;
  flags: Uint8Array;
  /** Fills a struct of the result columns. */
  write(output: Output): void;
}

/** Given the table's row numbers, and a rule for flagging that overrides the model's own. */
export type Judge = (rows: Rows, rowIds: Float64Array, isFlagged?: (score: number, row: number) => boolean) => Judged;

export interface ResultColumns {
  types: Record<string, DuckDBType>;
  /** The columns that flag and rank a row. */
  flag: string;
  score: string;
}

export const ANOMALY_COLUMNS: ResultColumns = {
  types: {
    anomaly_score: DOUBLE,
    is_anomaly: BOOLEAN,
    anomaly_reasons: LIST(STRUCT({ column: VARCHAR, share: DOUBLE, value: VARCHAR, typical: VARCHAR })),
  },
  flag: 'is_anomaly',
  score: 'anomaly_score',
};

export function judgedAnomalies({ scores, reasons }: Anomalies): Judged {
  const flags = new Uint8Array(scores.length);
  reasons.forEach((own, row) => {
    flags[row] = Number(own !== undefined);
  });
  const write = (output: Output): void => {
    output.field(0).set(scores);
    output.field(1).set(flags);
    const items = output.field(2).setLists(scores.length, reasons);
    const all = reasons.flatMap((own) => own ?? []);
    if (all.length === 0) return;
    const [column, share, value, typical] = [0, 1, 2, 3].map((i) => items.field(i));
    share.set(Float64Array.from(all, (reason) => reason.share));
    all.forEach((reason, i) => {
      column.setText(i, reason.column);
      value.setText(i, reason.value);
      typical.setText(i, reason.typical);
    });
  };
  return { scores, flags, write };
}

export function resultColumnsOf(_model: Model): ResultColumns {
  return ANOMALY_COLUMNS;
}

export function judgeOf(model: Model): Judge {
  const anomalies = new AnomalyModel(model);
  const { threshold } = model.detector;
  return (rows, _, isFlagged = (score) => score > threshold) => judgedAnomalies(anomalies.score(rows, isFlagged));
}
