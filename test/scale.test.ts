import { readdirSync, statSync } from 'node:fs';
import { range, sum } from '../algorithms/arrays';
import { planRequests } from '../data/store/s3';
import { SHARD_BYTES, ShardPlanner } from '../data/tables/shards';
import { parseKey, possibleKeys } from '../pipelines/cloud/drop';
import { gather } from '../pipelines/gather';
import { settingsFor } from '../pipelines/options';
import { countTasks, Run, runReduce, runTask } from '../pipelines/run';
import { loadShard, planTable } from '../pipelines/stages/plan';
import { fresh } from './support';

const SHARDS = 50_000;
const columns = [...range(20)].map((i) => ({ name: `x${i}`, type: 'DOUBLE', leaves: 1 }));
const fileOf = (name, groups, root = 's3://bucket') => ({
  name,
  parquet: { location: `${root}/${name}`, size: 1, version: '' },
  columns,
  groups,
  empty: [],
  warnings: [],
});
const newRun = () =>
  new Run(
    { pipeline: 'detect', settings: settingsFor('detect', {}), inputs: [], out: fresh(), work: fresh() },
    fresh(),
  );

test('a plan of 50,000 shards is stored in small pages', async () => {
  async function* inspected() {
    const groups = new Array(10).fill({ rows: 400_000, bytes: SHARD_BYTES });
    for (const file of range(SHARDS / 10)) yield [fileOf(`part-${file}.parquet`, groups)];
  }
  const run = newRun();
  expect(await planTable(run, inspected(), { bytes: 0, warnings: [] })).toMatchObject({ shards: SHARDS, rows: 2e10 });
  expect(await loadShard(run, SHARDS - 1)).toMatchObject({
    firstRow: 2e10 - 400_000,
    pieces: [{ name: 'part-4999.parquet', start: 3_600_000 }],
  });
  await run.flush();
  const sizes = readdirSync(run.job.work, { recursive: true }).map((name) => statSync(`${run.job.work}/${name}`).size);
  expect(Math.max(...sizes)).toBeLessThan(32_000);
});

test('no step merges more than a few hundred of 50,000 outputs, and their order holds', async () => {
  const run = newRun();
  const read = run.read.bind(run);
  run.read = async (name) => (name.startsWith('source/') ? [Number(name.slice(7))] : read(name));
  const fanIns = [];
  let merged;
  const merge = async (parts) => {
    const all = [];
    for await (const part of parts) all.push(part);
    fanIns.push(all.length);
    return all.flat();
  };
  const stage = gather('merge', { name: 'source', map: { count: async () => SHARDS } }, merge, async (whole) => {
    merged = whole;
  });
  for (const index of range(await countTasks(run, stage))) await runTask(run, stage, index);
  await runReduce(run, stage);
  expect(Math.max(...fanIns)).toBe(224);
  expect(merged).toEqual([...range(SHARDS)]);
});

test.each([
  ['/local', 3],
  ['s3://bucket', 1],
])('a large row group in %s becomes %d shards, and small ones share', (root, slices) => {
  const planner = new ShardPlanner();
  planner.add(fileOf('a', [{ rows: 1_048_576, bytes: 2.5 * SHARD_BYTES }], root), 0);
  planner.add(fileOf('b', new Array(100).fill({ rows: 10, bytes: SHARD_BYTES / 100.5 }), root), 0);
  const pieces = planner.finish().flatMap((shard) => shard.pieces);
  expect(pieces.filter(({ name }) => name === 'a')).toHaveLength(slices);
  expect(pieces.length).toBeLessThanOrEqual(slices + 2);
  expect(sum(pieces.map(({ rows }) => rows))).toBe(1_049_576);
});

test('near ranges are fetched as one, and long ones in parts', () => {
  const MB = 1 << 20;
  expect(
    planRequests([
      [30 * MB, 40 * MB],
      [100, 200],
      [0, 50],
    ]),
  ).toEqual([
    [0, 200],
    [30 * MB, 38 * MB],
    [38 * MB, 40 * MB],
  ]);
});

test.each([
  ['inbox/detect/a b.csv', 'a b.csv'],
  ['inbox/detect/2026/day=1/_SUCCESS', '2026/day=1'],
  ['inbox/detect/2026/part-0.parquet', undefined],
  ['inbox/detect/x/_temporary/0/_SUCCESS', undefined],
  ['inbox/detect/_SUCCESS', undefined],
  ['inbox/detect/.a.csv.crc', undefined],
  ['inbox/detect/x_$folder$', undefined],
  ['inbox/detect/', undefined],
  ['inbox/a.csv', undefined],
  ['results/detect/a.csv/run/_SUCCESS', undefined],
])('the key %s drops %s', (key, name) => {
  expect(parseKey('bucket', key)?.name).toBe(name);
});

test.each(['a b+c%é&=.csv', 'a%20b%2Bc%25%C3%A9%26%3D.csv', 'a+b%2Bc%25%C3%A9%26%3D.csv'])(
  "an event's key %s may be plain or encoded",
  (key) => {
    expect(possibleKeys(key)).toContain('a b+c%é&=.csv');
  },
);
