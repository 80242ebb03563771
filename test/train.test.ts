import { readFileSync } from 'node:fs';
import { Random } from '../algorithms/random';
import { readModel, writeModel } from '../data/model/file';
import { alertsOf, cli, file, fresh, parquet, rowsOf, run, sql, summaryOf } from './support';

const unit = (salt) => `(hash(i * 1009 + ${salt}) % 100000 / 100000)::DOUBLE`;
const table = (rows, columns) =>
  parquet(`SELECT ${columns} FROM (SELECT i, ${unit(1)} AS a, ${unit(2)} AS b FROM range(${rows}) t(i))`);
const train = (input, options = {}) => run('train', input, { label: 'y', ...options });

/** svmlight rows of noise, in two classes of one size. With `signal`, index 3 or 4 tells the class. */
function sparse(rows, width, signal) {
  const random = new Random(1, 'test');
  const line = (_, row) => {
    const label = row % 2;
    const noise = Array.from({ length: width }, (_, j) =>
      random.unit() < 0.3 ? ` ${j + 5}:${random.unit().toFixed(3)}` : '',
    );
    return `${label ? '+1' : '-1'}${signal ? ` ${3 + label}:1` : ''}${noise.join('')}`;
  };
  return file('rows.svm', Array.from({ length: rows }, line).join('\n'));
}

test('predicts in the type of the label, and predict measures a saved model', async () => {
  const input = await table(2000, 'a, b, if(i % 50 = 0, NULL, floor(3 * a)::INTEGER) AS y');
  const trained = await train(input);
  const rows = await rowsOf(trained.out);
  expect(Object.keys(rows[0]).slice(5)).toEqual([
    'prediction',
    'confidence',
    'probability_0',
    'probability_1',
    'probability_2',
  ]);
  expect(rows[0].prediction).toBe(Math.floor(3 * Number(rows[0].a)));
  expect(trained.metrics?.accuracy).toBe(rows.filter((row) => row.prediction === row.y).length / 1960);
  expect(trained.importance?.[0].column).toBe('a');
  expect(trained.warnings.join()).toMatch(/one column alone: "a"/);
  expect((await run('predict', input, { model: trained.out })).metrics?.accuracy).toBeGreaterThan(0.99);
  expect((await run('predict', await table(0, 'b, a'), { model: trained.out })).rows).toBe(0);
});

test.each([
  ['a set of categories', "'c' || i % 40 AS c, hash(i % 40) % 2 = 0 AS y"],
  ['missing values with the high ones', 'if(b < 0.3, NULL, a) AS c, b < 0.3 OR a > 0.5 AS y'],
  ['missing values with the low ones', 'if(b < 0.3, NULL, a) AS c, b < 0.3 OR a < 0.5 AS y'],
  ['an item of a list', '[b, a] AS c, a > 0.5 AS y'],
  ['a field of a struct', `{'x "1", (': {z: a}} AS c, a > 0.5 AS y`],
])('one split finds %s', async (_, columns) => {
  const { metrics } = await train(await table(2000, columns), { maxDepth: 1, splitFeatures: 2, reduction: 'none' });
  expect(metrics?.accuracy).toBeGreaterThan(0.99);
});

test('takes more classes than have probability columns', async () => {
  const { metrics, out } = await train(await table(3000, "a, b, 'k' || floor(40 * a) AS y"));
  expect(metrics?.accuracy).toBeGreaterThan(0.9);
  expect(Object.keys((await rowsOf(out))[0]).at(-1)).toBe('confidence');
});

test.each(['auto', 'none', 'select', 'extract'])(
  '%s learns svmlight, whatever the threads and shards',
  async (reduction) => {
    const input = sparse(400, 60, true);
    const [one, out] = [await train(input, { label: 'label', reduction }), fresh()];
    cli([
      'train',
      input,
      '--label',
      'label',
      '--reduction',
      reduction,
      '--out',
      out,
      '--threads',
      2,
      '--shard-rows',
      70,
    ]);
    expect(summaryOf(out).model.hash).toBe(one.model?.hash);
    expect(await rowsOf(out)).toEqual(await rowsOf(one.out));
    expect(one.metrics?.accuracy).toBeGreaterThan(0.97);
    expect((await run('predict', input, { model: out })).metrics?.accuracy).toBeGreaterThan(0.97);
  },
);

test.each(['auto', 'select', 'extract'])('%s reports chance for noise', async (reduction) => {
  const { metrics } = await train(sparse(200, 5000, false), { label: 'label', reduction, keep: ['none'] });
  expect(Math.abs(Number(metrics?.accuracy) - 0.5)).toBeLessThan(0.11);
});

test('a rare class leads the metrics, and follows --top, --threshold and --class-weight', async () => {
  const input = await table(6000, `a, b, if(${unit(3)} < 0.15 * a * a * a, 'bad', 'good') AS y`);
  const plain = await train(input);
  expect(Object.keys(plain.metrics ?? {})[0]).toBe('averagePrecision');
  expect(plain.label?.positive).toEqual(['bad']);
  expect(await alertsOf((await train(input, { top: 17 })).out)).toHaveLength(17);
  const low = await run('predict', input, { model: (await train(input, { threshold: 0.1 })).out });
  expect(low.flagged).toBe((await rowsOf(low.out)).filter((row) => Number(row.probability_bad) > 0.1).length);
  const balanced = await train(input, { classWeight: 'balanced' });
  expect(balanced.metrics?.recall).toBeGreaterThan(Number(plain.metrics?.recall) + 0.1);
});

test.each([
  ['a, 1 AS y', {}, /at least two classes/],
  ['a, i AS y', {}, /more than 1,000/],
  ['1 AS c, a > 0.5 AS y', {}, /no usable column/],
  ['a, i % 3 AS y', { top: 5 }, /Name it with --positive/],
  ['a, i % 2 AS y', { positive: 'x' }, /the classes are "0", "1"/],
  ['a, i % 2 AS y', { label: undefined }, /--label COL/],
])('refuses %s with %j', async (columns, options, message) => {
  await expect(train(await table(1500, columns), options)).rejects.toThrow(message);
});

test('names the faulty line of an svmlight file', async () => {
  await expect(train(file('a.svm', '1 2:1\n0 3:x\n'), { label: 'label' })).rejects.toThrow(/line 2 has "3:x"/);
});

test('refuses a model whose tree leads back to its root', async () => {
  const { out } = await train(await table(100, 'a, a > 0.5 AS y'));
  const model = readModel(readFileSync(`${out}/model.shardwood`), 'model');
  const [tree] = model.groups[0].trees;
  tree[tree[0] + 1] = tree[0];
  expect(() => readModel(writeModel(model), 'model')).toThrow(/trees do not fit/);
});

test('past their cap, the alerts are still the highest flagged rows, with ties by row', async () => {
  const learned = await parquet(
    'SELECT hash(i) % 1000 AS x, hash(i, 1) % 1000 AS y, x + hash(i, 2) % 500 > 750 AS label FROM range(2000) t(i)',
  );
  const { out: model } = await train(learned, { label: 'label', positive: 'true' });
  // Every other shard has few flagged rows.
  const input = await parquet(
    'SELECT hash(i) % 500 + 500 * (i // 20000 % 2) AS x, hash(i, 1) % 1000 AS y FROM range(400000) t(i)',
  );
  const { out, flagged } = await run('predict', input, { model, shardRows: 20_000, threads: 2 });
  expect(flagged).toBeGreaterThan(150_000);
  const [{ alerts }] = await sql(`SELECT list(source_row ORDER BY rank) AS alerts FROM '${out}/alerts.parquet'`);
  const [{ ranked }] = await sql(
    `SELECT list(source_row ORDER BY confidence DESC, source_row)[:100000] AS ranked FROM '${out}/rows/*.parquet' WHERE prediction`,
  );
  expect(alerts).toEqual(ranked);
});
