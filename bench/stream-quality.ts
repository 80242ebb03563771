/** `npm run quality:stream -- --data DIR [SET...]`: ranks anomalies in file order, beside the peers' defaults. */
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { sum } from '../algorithms/arrays';
import { WARM_UP } from '../algorithms/stream/epochs';
import type { Summary } from '../pipelines/summary';
import { json, printTable, python, shardwood, WORK } from './harness';
import { halfSpaceTrees, matrixOf, randomCutForest, SCORES } from './stream-peers';

const ALL_ROWS = 1e9;
const { values, positionals } = parseArgs({ options: { data: { type: 'string' } }, allowPositionals: true });
if (!values.data) throw new Error('Name a folder of labelled Parquet files with --data.');
const sets = positionals.length ? positionals : ['http', 'smtp', 'satellite', 'pendigits'];

const table = sets.map((name) => {
  const path = resolve(values.data as string, `${name}.parquet`);
  const flags = ['--out', `${WORK}/stream`, '--overwrite', '--label', 'label', '--threads', 1, '--json'];
  const ours = json<Summary>(shardwood('stream', path, ...flags)).metrics?.rocAuc as number;
  const matrix = matrixOf(path);
  const theirs = [() => halfSpaceTrees(matrix, ALL_ROWS, 250), () => randomCutForest(matrix, ALL_ROWS, 256)].map(
    (run) => {
      run();
      return json<number>(python('stream.py', 'auc', path, SCORES, WARM_UP));
    },
  );
  console.error(name, ours, ...theirs);
  return [ours, ...theirs];
});
const show = (row: number[]): string[] => row.map((auc) => auc.toFixed(3));
printTable('ROC-AUC in file order, after the warm-up', [
  ['', 'Shardwood', 'Half-Space Trees', 'Random Cut Forest'],
  ...table.map((row, i) => [sets[i], ...show(row)]),
  ['mean', ...show(table[0].map((_, i) => sum(table.map((row) => row[i])) / table.length))],
]);
