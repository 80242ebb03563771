/** `npm run quality -- --data DIR [--seeds N]`: ranks anomalies beside scikit-learn, on labelled and generated tables. */
import { readdirSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { range, sum } from '../algorithms/arrays';
import { runLocally } from '../pipelines/local/job';
import { json, printTable, python, WORK } from './harness';
import { generateKind, KINDS } from './kinds';

type Scores = Record<string, number>;

const METHODS = ['ensemble', 'le-iforest', 'iforest'];
const { values: args } = parseArgs({ options: { data: { type: 'string' }, seeds: { type: 'string', default: '3' } } });

function mean(all: Scores[]): Scores {
  return Object.fromEntries(
    ['rocAuc', 'averagePrecision'].map((name) => [name, sum(all.map((scores) => scores[name])) / all.length]),
  );
}

async function ours(path: string, method: string): Promise<Scores> {
  const runs: Scores[] = [];
  for (const seed of range(Number(args.seeds))) {
    const options = { out: `${WORK}/quality`, overwrite: true, label: 'label', keep: ['none'], method, seed };
    runs.push((await runLocally('detect', [path], options)).metrics as Scores);
  }
  return mean(runs);
}

async function compare(title: string, paths: string[]): Promise<void> {
  const theirs = json<Scores[]>(python('isolation.py', 'quality', args.seeds, ...paths));
  const table: Scores[][] = [];
  for (const [i, path] of paths.entries()) {
    table.push([]);
    for (const method of METHODS) table[i].push(await ours(path, method));
    table[i].push(theirs[i]);
  }
  const show = (row: Scores[]): string[] =>
    row.map(({ rocAuc, averagePrecision }) => `${rocAuc.toFixed(3)} / ${averagePrecision.toFixed(3)}`);
  printTable(`${title}: ROC-AUC / average precision, mean of ${args.seeds} seeds`, [
    ['', ...METHODS, 'scikit-learn'],
    ...table.map((row, i) => [basename(paths[i]).replace(/\.\w+$/, ''), ...show(row)]),
    ['mean', ...show(table[0].map((_, column) => mean(table.map((row) => row[column]))))],
  ]);
}

async function main(): Promise<void> {
  if (args.data) {
    const folder = resolve(process.env.INIT_CWD ?? '', args.data);
    await compare(
      args.data,
      readdirSync(folder)
        .filter((name) => name.endsWith('.parquet'))
        .map((name) => `${folder}/${name}`),
    );
  }
  const generated = Object.keys(KINDS).map((name) => {
    const path = `${WORK}/${name.replace('/', '-')}.csv`;
    writeFileSync(path, generateKind(name));
    return path;
  });
  await compare('Generated', generated);
}

main();
