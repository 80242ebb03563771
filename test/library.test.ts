import { toCsv, transactions } from '../examples/transactions';
import { detect, fit as fitRows, inspect, loadModel, predict, train } from '../library';
import { file, fresh, parquet, rowsOf, sql } from './support';

const rows = transactions(3000).map(({ planted: _, ...row }) => row);
const payments = file('payments.csv', toCsv(rows));
const RESULTS = 'anomaly_score, is_anomaly, anomaly_reasons';

test.each(['ensemble', 'iforest'])(
  'loadModel gives the results of a run of %s, a row at a time or all at once',
  async (method) => {
    const out = fresh();
    const stages = new Set();
    await detect(payments, { out, method, rate: 0.01, onProgress: ({ stage }) => stages.add(stage) });
    const model = loadModel(`${out}/model.shardwood`);
    const wanted = await rowsOf(out, RESULTS);
    expect(stages).toContain('score');
    expect(model.scoreAll(rows)).toEqual(wanted);
    expect(
      rows.map((row) =>
        model.score({ ...row, time: new Date(`${row.time}Z`), km_from_home: row.km_from_home || null }),
      ),
    ).toEqual(wanted);
  },
);

test.each(['category', 'card_present'])(
  'loadModel gives the predictions of predict for the label %s, in its type',
  async (label) => {
    const [out, again] = [fresh(), fresh()];
    const { classes } = await train(payments, { out, label, trees: 10 });
    await predict(payments, { model: out, out: again });
    const wanted = (await rowsOf(again)).map(({ prediction, confidence, ...row }) => ({
      prediction,
      confidence,
      probabilities: Object.fromEntries(classes.map(({ value, column }) => [value, row[column]])),
    }));
    const model = loadModel(`${out}/model.shardwood`);
    expect(model.scoreAll(rows)).toEqual(wanted);
    expect((await fitRows('train', rows, { label, trees: 10 })).score(rows[5])).toEqual(wanted[5]);
  },
);

test('the fields of an object and the items of a list are found', async () => {
  const nested = rows.map(({ amount, items }, i) => ({ order: { amount, items }, vector: [Math.sin(i), Math.cos(i)] }));
  const model = await fitRows('detect', nested);
  expect(model.columns.toSorted()).toEqual(['order.amount', 'order.items', 'vector[0]', 'vector[1]']);
  expect(model.score({ order: { amount: 20, items: 2 }, vector: [0, 50] }).anomaly_reasons[0].column).toBe('vector[1]');
});

test('a row may spell its names in any case, but must have them all, with values of the right kind', async () => {
  const model = await fitRows('detect', rows);
  const { amount, ...rest } = rows[0];
  expect(model.score({ ...rest, AMOUNT: amount })).toEqual(model.score(rows[0]));
  expect(() => model.score(rest)).toThrow(/needs the column "amount".*null/);
  expect(() => model.score({ ...rest, amount: 'lots' })).toThrow(/"amount" has "lots", which is not a number/);
  expect(() => model.score(7)).toThrow(/must be an object/);
});

test('fit on rows in memory gives the model of their file', async () => {
  const [fitted, summary] = [await fitRows('detect', rows), await detect(payments, { out: fresh() })];
  expect(fitted.summary.model.hash).toBe(summary.model.hash);
  expect((await predict([payments], { model: file('m', fitted.bytes), out: fresh() })).flagged).toBe(summary.flagged);
  await expect(fitRows('detect', [])).rejects.toThrow(/no rows/);
});

test('times that are numbers, and codes that are numbers, score as they do in a file', async () => {
  const path = await parquet(
    'SELECT (1700000000 + 977 * i) * 1000.0::DOUBLE AS created_at, (i % 5)::INT AS store_id, sin(i) AS x FROM range(2000) t(i)',
  );
  const out = fresh();
  await detect(path, { out });
  expect(loadModel(`${out}/model.shardwood`).scoreAll(await sql(`FROM '${path}'`))).toEqual(await rowsOf(out, RESULTS));
});

test('bad options reject with an InputError', async () => {
  await expect(detect(payments, { out: fresh(), tres: 5 })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/no option "tres"/),
  });
  await expect(detect(payments, {})).rejects.toThrow(/--out/);
  expect(await inspect(payments)).toMatchObject({ rows: 3000, plan: { shards: 1 } });
});
