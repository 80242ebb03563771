import { existsSync, readdirSync, statSync } from 'node:fs';
import fc from 'fast-check';
import { range, sum } from '../algorithms/arrays';
import { planRequests } from '../data/store/s3';
import { SHARD_BYTES, ShardPlanner } from '../data/tables/shards';
import { planBatches } from '../pipelines/cloud/batches';
import { parseKey, possibleKeys } from '../pipelines/cloud/drop';
import { gather } from '../pipelines/gather';
import { settingsFor } from '../pipelines/options';
import { project } from '../pipelines/projection';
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

test.each([
  ['a wide row group is sliced once for each thread', 4, 100_000, 400e6, 4],
  ['one thread slices none', 1, 100_000, 400e6, 1],
  ['a small one is not worth a second thread', 4, 100_000, 10e6, 1],
  ['nor is one of few rows', 4, 1000, 400e6, 1],
])('%s', (_, threads, rows, bytes, shards) => {
  const planner = new ShardPlanner(undefined, { threads, inputBytes: 1, threadBytes: 12e6 });
  planner.add(fileOf('a', [{ rows, bytes }], '/local'), 0);
  expect(planner.finish()).toHaveLength(shards);
});

test('what a run writes is stored only when it is flushed, and an output is held until it is read', async () => {
  const run = newRun();
  const other = new Run(run.job, fresh());
  run.write('kept', { values: Float64Array.of(1, 2) });
  run.write('output', 7);
  expect([await run.take('output'), existsSync(run.job.work)]).toEqual([7, false]);
  await run.flush();
  expect(readdirSync(run.job.work)).toEqual(['kept']);
  expect([...(await other.read('kept')).values]).toEqual([1, 2]);
});

test('batches hold every task once, evenly, and leave no function idle', () => {
  const counts = [fc.integer({ min: 1, max: 5000 }), fc.integer({ min: 1, max: 1000 })];
  const property = fc.property(...counts, (tasks, concurrency) => {
    const batches = planBatches(tasks, concurrency, true);
    const sizes = batches.map(({ start, end }) => end - start);
    expect([0, ...batches.map(({ end }) => end)]).toEqual([...batches.map(({ start }) => start), tasks]);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(Math.min(8, Math.min(...sizes) + 1));
    expect(batches.length).toBeGreaterThanOrEqual(Math.min(tasks, concurrency));
    expect(planBatches(tasks, concurrency, false)).toHaveLength(tasks);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a projection grows with the input, and concurrency buys time for little money', () => {
  const sized = (shards) => ({ rows: 4e5 * shards, bytes: 64e6 * shards, decodedBytes: 64e6 * shards, shards });
  const [small, large, wide] = [project(sized(250)), project(sized(2500)), project(sized(2500), { concurrency: 900 })];
  expect(large.dollars / small.dollars).toBeCloseTo(10, -0.5);
  expect(large.seconds).toBeGreaterThan((3 * 160e9) / 78e6 / 8);
  expect(wide.seconds).toBeLessThan(large.seconds / 10);
  expect(wide.dollars).toBeLessThan(1.5 * large.dollars);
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
