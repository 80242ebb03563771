/** The result columns and findings of the pipelines that look for anomalies. */
import type { Output } from '../../data/duckdb/chunk';
import { countUnseen, FieldReader } from '../../data/encoding/fields';
import { type Anomalies, AnomalyModel } from '../../data/model/anomalies';
import type { DetectorModel } from '../../data/model/model';
import type { Source } from '../../data/tables/sources';
import type { Findings } from '../summary';
import type { Judge, Judged, ResultColumns } from './judge';
import { anomalyMetrics } from './labels';
import type { Tally } from './tally';

export const ANOMALY_COLUMNS: ResultColumns = {
  types: {
    anomaly_score: 'DOUBLE',
    is_anomaly: 'BOOLEAN',
    anomaly_reasons: [{ column: 'VARCHAR', share: 'DOUBLE', value: 'VARCHAR', typical: 'VARCHAR' }],
  },
  flag: 'is_anomaly',
  score: 'anomaly_score',
};

/** A score of NaN is written as null. */
export function judgedAnomalies({ scores, reasons }: Anomalies): Judged {
  const flags = new Uint8Array(scores.length);
  for (const row of reasons.keys()) flags[row] = 1;
  const write = (output: Output): void => {
    output.field(0).setNumbers(scores);
    output.field(1).set(flags);
    const items = output.field(2).setLists(scores.length, reasons);
    const all = [...reasons.values()].flat();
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

export function detectorJudge(model: DetectorModel): Judge {
  const reader = new FieldReader(model.columns);
  const anomalies = new AnomalyModel(model);
  const { threshold } = model.detector;
  return (batch, rowIds, isFlagged = (score) => score > threshold) => {
    const values = reader.read(batch);
    const judged = judgedAnomalies(anomalies.score({ count: rowIds.length, batch, values }, isFlagged));
    return { ...judged, unseen: countUnseen(model.columns, values) };
  };
}

export function anomalyFindings(tally: Tally, label?: Source, positive?: string): Partial<Findings> {
  if (!label) return {};
  const measured = anomalyMetrics(label.name, tally.labels, positive);
  return {
    label: { column: label.name, positive: measured.positive },
    metrics: measured.metrics,
    warnings: measured.warnings,
  };
}
