/** The cells of the matrix: a pipeline, a table, and the interfaces that it is timed through. */
import { counted } from '../../data/errors';
import type { PipelineName } from '../../pipelines/options';
import { type Format, generated, real, type Shape, type Table } from './tables';

export type Interface = 'command' | 'library' | 'Lambda';

export interface Cell {
  pipeline: PipelineName;
  table: Table;
  interfaces: Interface[];
}

const [K, M] = [1e3, 1e6];

type Line = [shape: Shape, format: Format, ...rows: number[]];

const ANOMALIES: Line[] = [
  ['narrow', 'parquet', K, 100 * K, 2 * M, 20 * M],
  ['narrow', 'csv', K, 100 * K, 2 * M],
  ['wide', 'parquet', K, 100 * K],
  ['strings', 'parquet', 100 * K, 2 * M],
  ['strings', 'csv', 100 * K],
];
const CLASSES: Line[] = [
  ['wide', 'parquet', K, 100 * K],
  ['sparse', 'svmlight', K, 100 * K],
  ['classes', 'parquet', K, 100 * K],
];

const GENERATED: Record<PipelineName, Line[]> = {
  detect: [...ANOMALIES, ['strings', 'csv', 2 * M], ['wide', 'csv', 100 * K], ['widest', 'parquet', K]],
  train: [
    ['narrow', 'parquet', K, 100 * K, 2 * M],
    ['narrow', 'csv', K, 100 * K],
    ['strings', 'parquet', 100 * K],
    ...CLASSES,
    ['widest', 'parquet', K],
  ],
  predict: [...ANOMALIES.filter(([shape]) => shape !== 'wide'), ...CLASSES],
  stream: ANOMALIES,
};

const CLASSIFIED = ['adult', 'letter', 'madelon', 'electricity'].map((name) => `classify/${name}.parquet`);
const KDD = 'stream/kddcup99_10pct.parquet';
const REAL: Record<PipelineName, string[]> = {
  detect: ['http', 'aloi', 'mnist'].map((name) => `anomaly/${name}.parquet`),
  train: [...CLASSIFIED, 'classify/farm_ads.svmlight.gz', KDD],
  predict: [...CLASSIFIED, 'classify/farm_ads.svmlight.gz', KDD],
  stream: ['anomaly/http.parquet', KDD],
};

/** The interfaces share all that depends on a table's shape, so the other two get only the narrow Parquet tables. */
function interfacesOf({ name, format, rows = 0 }: Table, pipeline: PipelineName): Interface[] {
  const isShared = name === 'narrow' && format === 'parquet' && rows <= (pipeline === 'train' ? 100 * K : 2 * M);
  return isShared ? ['command', 'library', 'Lambda'] : ['command'];
}

/** `data` is the folder of the real tables. */
export function allCells(data?: string): Cell[] {
  return (Object.keys(GENERATED) as PipelineName[]).flatMap((pipeline) => {
    const made = GENERATED[pipeline].flatMap(([shape, format, ...sizes]) =>
      sizes.map((rows) => generated(shape, rows, format)),
    );
    const found = data ? REAL[pipeline].map((path) => real(`${data}/${path}`, pipeline === 'predict')) : [];
    return [...made, ...found].map((table) => ({ pipeline, table, interfaces: interfacesOf(table, pipeline) }));
  });
}

export function cellName({ pipeline, table: { name, rows, format } }: Cell): string {
  return [pipeline, name, rows && counted(rows), format].filter(Boolean).join(' ');
}
