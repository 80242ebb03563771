/**
 * `npm run bench:train -- [--data DIR] [--rows N]`: times whole processes beside scikit-learn and oneDAL. DIR has
 * madelon.parquet and farm_ads.svmlight.gz. The peers take minutes on the large table, so that is run once.
 */
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { json, type Measured, machine, measure, peer, peersIn, printTable, race, shardwood, WORK } from './harness';

const { values: args } = parseArgs({
  options: { data: { type: 'string' }, rows: { type: 'string', default: '500000' } },
});
const PEERS = [peer, peersIn('forest-onedal')];
const [TRAIN, TEST, OURS, PREDICTED] = ['train.parquet', 'test.parquet', 'model', 'predicted'].map(
  (name) => `${WORK}/forest-${name}`,
);

function training(path: string, peers: typeof PEERS): (() => Measured)[] {
  return [
    shardwood('train', path, '--label', 'label', '--out', OURS, '--overwrite'),
    ...peers.map((own, i) => own('forest.py', 'train', path, `${OURS}-${i}.pickle`)),
  ].map((command) => () => measure(command));
}

function show(name: string, runs: Measured[]): string[] {
  const cells = runs.map(
    ({ seconds, megabytes = 0 }) =>
      `${seconds.toPrecision(3)} s, ${Math.round(megabytes)} MB, ${(seconds / runs[0].seconds).toFixed(1)}×`,
  );
  return [name, ...cells, ''].slice(0, 4);
}

for (const [seed, path] of [TRAIN, TEST].entries()) json(peer('forest.py', 'generate', path, args.rows, seed));
const rows = [show(`train, ${args.rows} × 18`, race(1, training(TRAIN, PEERS)))];
const predicting = [
  shardwood('predict', TEST, '--model', OURS, '--out', PREDICTED, '--overwrite'),
  ...PEERS.map((own, i) => own('forest.py', 'predict', TEST, `${OURS}-${i}.pickle`, `${PREDICTED}-${i}`)),
];
rows.push(show('predict', predicting.map(measure)));
const reports = [`${PREDICTED}/summary.json`, ...PEERS.map((_, i) => `${PREDICTED}-${i}.json`)];
rows.push(['accuracy', ...reports.map((path) => JSON.parse(readFileSync(path, 'utf8')).metrics.accuracy.toFixed(4))]);
for (const name of args.data ? ['madelon.parquet', 'farm_ads.svmlight.gz'] : [])
  rows.push(show(`train, ${name}`, race(3, training(`${args.data}/${name}`, [peer]))));
printTable(`On ${machine()}`, [['', 'Shardwood', 'scikit-learn', 'oneDAL'], ...rows]);
