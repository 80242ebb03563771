/**
 * `npm run quality:train -- --data DIR [--sets a,b] [--parts none,select,extract,grouping,auto]`: three-fold
 * accuracy, where a row's fold is its number mod 3. DIR has Parquet or gzipped svmlight tables with a `label`.
 */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { sum } from '../algorithms/arrays';
import { database } from '../data/duckdb/database';
import { copyToParquet, readParquet } from '../data/duckdb/sql';
import { runLocally } from '../pipelines/local/job';
import { printTable, WORK } from './harness';

const PARTS: Record<string, object> = {
  none: { reduction: 'none' },
  select: { reduction: 'select', grouping: 'none' },
  extract: { reduction: 'extract', grouping: 'none' },
  grouping: { reduction: 'select', grouping: 'split' },
  auto: {},
};
const FOLDS = [0, 1, 2];
const text = { type: 'string' } as const;
const { values: args } = parseArgs({ options: { data: text, sets: text, parts: text, threads: text } });
const parts = args.parts?.split(',') ?? Object.keys(PARTS);
const work = `${WORK}/classes-${process.pid}`;

async function writeFold(path: string, fold: number, isTest: boolean): Promise<string> {
  const out = `${work}/${isTest ? 'test' : 'train'}.${path.endsWith('.parquet') ? 'parquet' : 'svmlight'}`;
  if (path.endsWith('.parquet')) {
    const rows = `FROM ${readParquet([path])} WHERE (file_row_number % 3 = ${fold}) = ${isTest}`;
    await (await database()).run(copyToParquet(rows, out, 122_880));
  } else {
    const lines = gunzipSync(readFileSync(path)).toString().trimEnd().split('\n');
    writeFileSync(out, lines.filter((_, row) => (row % 3 === fold) === isTest).join('\n'));
  }
  return out;
}

/** Each part's accuracy, and then the accuracy that `train` reported for the last part. */
async function measure(path: string): Promise<number[]> {
  const common = { overwrite: true, keep: ['none'], threads: args.threads ? Number(args.threads) : undefined };
  const means = [...parts, ''].map(() => 0);
  for (const fold of FOLDS) {
    const [train, test] = [await writeFold(path, fold, false), await writeFold(path, fold, true)];
    for (const [i, part] of parts.entries()) {
      const fit = { ...common, ...PARTS[part], label: 'label', out: `${work}/model` };
      const apply = { ...common, model: fit.out, out: `${work}/predicted` };
      const reported = (await runLocally('train', [train], fit)).metrics?.accuracy ?? Number.NaN;
      means[i] += ((await runLocally('predict', [test], apply)).metrics?.accuracy ?? Number.NaN) / FOLDS.length;
      if (i === parts.length - 1) means[i + 1] += reported / FOLDS.length;
    }
  }
  return means;
}

async function main(data: string): Promise<void> {
  const nameOf = (file: string): string => file.split('.')[0];
  const files = readdirSync(data).filter(
    (file) => /\.(parquet|svmlight\.gz)$/.test(file) && (args.sets?.split(',').includes(nameOf(file)) ?? true),
  );
  const show = (name: string, row: number[]): string[] => [name, ...row.map((value) => value.toFixed(4))];
  const table: number[][] = [];
  mkdirSync(work);
  for (const file of files) {
    table.push(await measure(`${data}/${file}`));
    console.error(show(nameOf(file), table[table.length - 1]).join(' '));
  }
  rmSync(work, { recursive: true });
  const means = table[0].map((_, i) => sum(table.map((row) => row[i])) / table.length);
  const rows = table.map((row, i) => show(nameOf(files[i]), row));
  printTable('Three-fold accuracy', [['', ...parts, `reported by ${parts.at(-1)}`], ...rows, show('mean', means)]);
}

if (args.data) main(args.data);
else console.error('Name the folder of tables: --data DIR.');
