/** `npm run bench`: times Shardwood and its peers side by side. */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { range } from '../algorithms/arrays';
import { Random } from '../algorithms/random';
import { AnomalyModel } from '../data/model/anomalies';
import { readModel } from '../data/model/file';
import type { DetectorModel } from '../data/model/model';
import { fit as fitRows } from '../library';
import { json, type Measured, machine, measure, peer, printTable, race, shardwood, WORK } from './harness';

const COLUMNS = 20;
const OUT = `${WORK}/out`;

function gaussianTable(rows: number, extension: string): string {
  const path = `${WORK}/gaussian-${rows}.${extension}`;
  if (!existsSync(path)) json(peer('gaussian.py', rows, COLUMNS, path));
  return path;
}

function afresh(command: string[]): Measured {
  for (const path of [OUT, `${OUT}.parquet`]) rmSync(path, { recursive: true, force: true });
  return measure(command);
}

function wholeProcess(rows: number, extension: string, backend = 'threading'): Measured[] {
  const path = gaussianTable(rows, extension);
  return race(5, [
    () => afresh(shardwood('detect', path, '--out', OUT)),
    () => afresh(peer('isolation.py', 'detect', path, `${OUT}.parquet`, backend)),
  ]);
}

/** From columns of doubles in memory to scores, as scikit-learn's `score_samples` does. */
function scoringAlone(rows: number, method: string): Measured[] {
  const path = gaussianTable(rows, 'parquet');
  afresh(shardwood('detect', path, '--out', OUT, '--method', method));
  const model = readModel(readFileSync(`${OUT}/model.shardwood`), 'model') as DetectorModel;
  const random = new Random(0, 'bench');
  const values = Array.from({ length: COLUMNS }, () => new Float64Array(rows).map(() => random.gaussian()));
  const ours = (): Measured => {
    const started = performance.now();
    new AnomalyModel(model).score({ count: rows, batch: [], values }, () => false);
    return { seconds: (performance.now() - started) / 1000 };
  };
  return race(5, [ours, () => json(peer('isolation.py', 'score', path))]);
}

/** 1,000 calls of a loaded model, each on one object. */
async function oneRow(pipeline: 'detect' | 'train'): Promise<Measured[]> {
  const random = new Random(0, 'bench');
  const rows = Array.from({ length: 10_000 }, () =>
    Object.fromEntries(Array.from(range(COLUMNS), (i) => [`x${i}`, random.gaussian()])),
  );
  const labelled = rows.map((row) => ({ ...row, label: row.x0 + row.x1 * row.x2 > 0 }));
  const model = await fitRows(pipeline, labelled, { label: 'label' });
  const ours = (): Measured => {
    const started = performance.now();
    for (const row of rows.slice(0, 1000)) model.score(row);
    return { seconds: (performance.now() - started) / 1000 };
  };
  return race(5, [ours, () => json(peer('isolation.py', 'one-row', gaussianTable(10_000, 'parquet'), pipeline, 1000))]);
}

const CASES: Record<string, () => Measured[] | Promise<Measured[]>> = {
  'detect, 2,000,000 × 20 Parquet': () => wholeProcess(2_000_000, 'parquet'),
  'detect, 2,000,000 × 20 Parquet, peer with n_jobs=-1 alone': () => wholeProcess(2_000_000, 'parquet', 'default'),
  'detect, 500,000 × 20 CSV': () => wholeProcess(500_000, 'csv'),
  'detect, 1,000 × 20 Parquet': () => wholeProcess(1000, 'parquet'),
  'detect, 1,000 × 20 CSV': () => wholeProcess(1000, 'csv'),
  'scoring alone, le-iforest, 500,000 × 20, one core': () => scoringAlone(500_000, 'le-iforest'),
  'scoring alone, ensemble, 500,000 × 20, one core': () => scoringAlone(500_000, 'ensemble'),
  'loadModel, 1,000 single rows, detector': () => oneRow('detect'),
  'loadModel, 1,000 single rows, classifier': () => oneRow('train'),
};

function show({ seconds, megabytes }: Measured): string {
  return `${seconds.toPrecision(3)} s${megabytes ? `, ${Math.round(megabytes)} MB` : ''}`;
}

async function main(): Promise<void> {
  const rows = [['', 'Shardwood', 'scikit-learn', 'ratio']];
  for (const [name, run] of Object.entries(CASES).filter(([name]) => name.includes(process.argv[2] ?? ''))) {
    console.error(name);
    const [ours, theirs] = await run();
    rows.push([name, show(ours), show(theirs), `${(theirs.seconds / ours.seconds).toFixed(1)}×`]);
  }
  printTable(`Medians of 5 on ${machine()}`, rows);
}

main();
