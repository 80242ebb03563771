/** `npm run bench:scoring`: times a loaded model beside scikit-learn's, on one core and with no file to read or write. */
import { readFileSync } from 'node:fs';
import { range } from '../algorithms/arrays';
import { Random } from '../algorithms/random';
import { AnomalyModel } from '../data/model/anomalies';
import { readModel } from '../data/model/file';
import type { DetectorModel } from '../data/model/model';
import { detect, fit as fitRows } from '../library';
import { figure, json, type Measured, machine, median, printTable, python, WORK } from './harness';
import { generated } from './matrix/tables';

const COLUMNS = 20;
const ROUNDS = 5;
const random = new Random(0, 'bench');

/** Takes turns with the peer, and gives each side's median run. */
function race(ours: () => void, peer: string[]): Measured[] {
  const rounds = Array.from({ length: ROUNDS }, (): Measured[] => {
    const started = performance.now();
    ours();
    return [{ seconds: (performance.now() - started) / 1000 }, json(peer)];
  });
  return [0, 1].map((side) => median(rounds.map((round) => round[side])));
}

/** From columns of doubles in memory to scores, as scikit-learn's `score_samples` does. */
async function scoringAlone(rows: number, method: 'le-iforest' | 'ensemble'): Promise<Measured[]> {
  const [path, out] = [generated('narrow', rows).whole(), `${WORK}/scoring`];
  await detect(path, { out, method, ignore: ['label', 'anomaly'], overwrite: true, threads: 1 });
  const model = readModel(readFileSync(`${out}/model.shardwood`), 'model') as DetectorModel;
  const values = Array.from({ length: COLUMNS }, () => new Float64Array(rows).map(() => random.gaussian()));
  return race(
    () => new AnomalyModel(model).score({ count: rows, batch: [], values }, () => false),
    python('isolation.py', 'score', path),
  );
}

/** 1,000 calls of a loaded model, each on one object. */
async function oneRow(pipeline: 'detect' | 'train'): Promise<Measured[]> {
  const rows = Array.from({ length: 10_000 }, () =>
    Object.fromEntries(Array.from(range(COLUMNS), (i) => [`x${i}`, random.gaussian()])),
  );
  const labelled = rows.map((row) => ({ ...row, label: row.x0 + row.x1 * row.x2 > 0 }));
  const model = await fitRows(pipeline, labelled, { label: 'label', threads: 1 });
  return race(
    () => rows.slice(0, 1000).map((row) => model.score(row)),
    python('isolation.py', 'one-row', generated('narrow', 10_000).whole(), pipeline, 1000),
  );
}

const CASES: Record<string, () => Promise<Measured[]>> = {
  'le-iforest, 500,000 × 20': () => scoringAlone(500_000, 'le-iforest'),
  'ensemble, 500,000 × 20': () => scoringAlone(500_000, 'ensemble'),
  'a detector, 1,000 single rows': () => oneRow('detect'),
  'a classifier, 1,000 single rows': () => oneRow('train'),
};

async function main(): Promise<void> {
  const rows = [['', 'Shardwood', 'scikit-learn', 'ratio']];
  for (const [name, run] of Object.entries(CASES)) {
    const [ours, theirs] = (await run()).map(({ seconds }) => seconds);
    rows.push([name, `${figure(ours)} s`, `${figure(theirs)} s`, `${figure(theirs / ours)}×`]);
  }
  printTable(`Medians of ${ROUNDS} on ${machine()}`, rows);
}

main();
