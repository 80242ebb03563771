/** A saved model, for scoring objects. Nothing here loads DuckDB, the AWS SDK or the CDK. */
import { readFileSync } from 'node:fs';
import type { Cells } from '../data/encoding/batch';
import { FieldReader, type InputColumn } from '../data/encoding/fields';
import { isRow, ObjectReader, type Row, ValueReader } from '../data/encoding/objects';
import type { Reason } from '../data/encoding/reasons';
import { InputError, quoted } from '../data/errors';
import { AnomalyModel } from '../data/model/anomalies';
import { decide, decisionOf, votesOf } from '../data/model/classes';
import { readModel } from '../data/model/file';
import type { ClassifierModel, Model } from '../data/model/model';
import { batches } from '../data/parallel';
import { looseName } from '../data/tables/options';
import { isNumeric, kindOf } from '../data/tables/types';

export type { Reason };

/** A detector gives the first three, and a classifier the others. */
export interface RowResult {
  anomaly_score?: number;
  is_anomaly?: boolean;
  anomaly_reasons?: Reason[] | null;
  prediction?: string | number | boolean;
  confidence?: number;
  /** By class. */
  probabilities?: Record<string, number>;
}

export interface LoadedModel {
  readonly kind: Model['kind'];
  /** The names that a row must have. */
  readonly columns: string[];
  /** The model's file. */
  readonly bytes: Uint8Array;
  score(row: object): RowResult;
  scoreAll(rows: readonly object[]): RowResult[];
}

const BATCH_ROWS = 2048;
const ABSENT = Symbol('absent');

/** A column's value: under its name in any case, or inside an object or a list, as in `a.b` or `a[0]`. */
function findValue(row: Row, name: string): unknown {
  if (Object.hasOwn(row, name)) return row[name];
  const wanted = looseName(name);
  for (const [key, value] of Object.entries(row)) {
    if (looseName(key) === wanted) return value;
    const rest =
      wanted.startsWith(looseName(key)) && /^(?:\.|\[(\d+)\])(.*)$/s.exec(wanted.slice(looseName(key).length));
    if (rest && typeof value === 'object')
      return value === null ? null : findValue(value as Row, (rest[1] ?? '') + rest[2]);
  }
  return Array.isArray(row) ? null : ABSENT;
}

function readBatch(columns: readonly InputColumn[], values: ValueReader, rows: readonly object[]): Cells[] {
  const kinds = { number: 'real', category: 'text', time: 'other' } as const;
  const reader = new ObjectReader(
    columns.map(({ name, kind }) => ({ name, kind: kinds[kind] })),
    values,
    rows.length,
  );
  for (const row of rows) {
    if (!isRow(row)) throw new InputError('A row must be an object, with a key for each column.');
    const flat: Record<string, unknown> = Object.create(null);
    for (const { name } of columns) {
      flat[name] = findValue(row, name);
      if (flat[name] === ABSENT)
        throw new InputError(
          `The model needs the column ${quoted(name)}, which the row lacks. Give null for a missing value.`,
        );
    }
    reader.add(flat);
  }
  return reader.take();
}

type Results = (batch: Cells[], values: Float64Array[], count: number) => RowResult[];

/** A class in the label's own type. A whole number too long for JavaScript stays text. */
function classValue(name: string, type: string): string | number | boolean {
  if (kindOf(type) === 'boolean') return name === 'true';
  return isNumeric(type) && String(Number(name)) === name ? Number(name) : name;
}

function predictionsOf(model: ClassifierModel): Results {
  if (model.sparse)
    throw new InputError('A model of sparse svmlight features cannot score objects. Use predict on a file.');
  const { classes, labelType } = model;
  const [vote, decision, typed] = [
    votesOf(model),
    decisionOf(model, {}),
    classes.map((name) => classValue(name, labelType)),
  ];
  return (batch, values, count) => {
    const { predicted, confidence, probabilities } = decide(classes, vote({ count, batch, values }), decision);
    return Array.from(predicted, (code, row) => ({
      prediction: typed[code],
      confidence: confidence[row],
      probabilities: Object.fromEntries(classes.map((name, c) => [name, probabilities[row * classes.length + c]])),
    }));
  };
}

function resultsOf(model: Model): Results {
  if (model.kind === 'classifier') return predictionsOf(model);
  const anomalies = new AnomalyModel(model);
  return (batch, values, count) => {
    const { scores, reasons } = anomalies.score({ count, batch, values }, (score) => score > model.detector.threshold);
    return Array.from(scores, (score, row) => ({
      anomaly_score: score,
      is_anomaly: reasons.has(row),
      anomaly_reasons: reasons.get(row) ?? null,
    }));
  };
}

/** `source` is the path of a model.shardwood, or its bytes. */
export function loadModel(source: string | Uint8Array): LoadedModel {
  const bytes = typeof source === 'string' ? readFileSync(source) : source;
  const model = readModel(bytes, typeof source === 'string' ? source : 'The model');
  const [fields, values, results] = [
    new FieldReader(model.columns),
    new ValueReader({ decimal: '.' }),
    resultsOf(model),
  ];
  const scoreBatch = (rows: readonly object[]): RowResult[] => {
    const batch = readBatch(model.columns, values, rows);
    return results(batch, fields.read(batch), rows.length);
  };
  return {
    kind: model.kind,
    columns: model.columns.map(({ name }) => name),
    bytes,
    score: (row) => scoreBatch([row])[0],
    scoreAll: (rows) => batches(rows, BATCH_ROWS).flatMap(scoreBatch),
  };
}
