/** The matrix's tables. Generated ones are made once, and kept. */
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { basename } from 'node:path';
import { json, python, WORK } from '../harness';

export type Shape = 'narrow' | 'wide' | 'widest' | 'strings' | 'classes' | 'sparse';
export type Format = 'parquet' | 'csv' | 'svmlight';

export interface Table {
  name: string;
  /** A generated table's rows. */
  rows?: number;
  format: Format;
  /** The column that tells the anomalies. The classes are in `label`. */
  anomalies: string;
  /** Each of these makes its file if need be, and gives the path. */
  whole(): string;
  /** For `train`: the rows to learn from, and others to judge the model by. */
  training(): string;
  heldOut(): string;
  /** The table that `predict` gets its model from. */
  teacher(): Table;
}

const FOLDER = `${WORK}/tables`;
mkdirSync(FOLDER, { recursive: true });

/** `predict` applies a model of up to this many rows: few enough for most peers to learn in a minute. */
const TEACHER_ROWS = { narrow: 100_000, strings: 100_000, wide: 20_000, widest: 1000, classes: 20_000, sparse: 20_000 };

function generate(shape: Shape, rows: number, seed: number, format: Format): string {
  const name = `${shape}-${rows}-${seed}.${format}`;
  if (!existsSync(`${FOLDER}/${name}`)) {
    json(python('generate.py', shape, rows, seed, `${FOLDER}/partial-${name}`));
    renameSync(`${FOLDER}/partial-${name}`, `${FOLDER}/${name}`);
  }
  return `${FOLDER}/${name}`;
}

export function generated(shape: Shape, rows: number, format: Format = 'parquet', seed = 0): Table {
  const whole = (): string => generate(shape, rows, seed, format);
  const plain = format === 'csv' ? 'parquet' : format;
  return {
    name: shape,
    rows,
    format,
    anomalies: 'anomaly',
    whole,
    training: whole,
    heldOut: () => generate(shape, TEACHER_ROWS[shape], 1, plain),
    teacher: () => generated(shape, Math.min(rows, TEACHER_ROWS[shape]), plain, 2),
  };
}

/** A table that `train` and `predict` get two thirds and a third of. */
export function real(path: string, classify = false): Table {
  const [name, format] = basename(path).split('.') as [string, Format];
  const parts = ['train', 'test'].map((part) => `${FOLDER}/${name}-${part}.${format}`);
  const part = (index: number) => (): string => {
    if (!existsSync(parts[1])) json(python('split.py', path, ...parts));
    return parts[index];
  };
  const table: Table = {
    name,
    format,
    anomalies: 'label',
    whole: classify ? part(1) : () => path,
    training: part(0),
    heldOut: part(1),
    teacher: () => table,
  };
  return table;
}
