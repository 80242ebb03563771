import { execFileSync } from 'node:child_process';
import { toCsv, transactions } from '../examples/transactions';
import { cli, file, fresh, rowsOf, run } from './support';

const rows = transactions(3000);
const payments = file('payments.csv', toCsv(rows));

function runExported(out, some) {
  const path = fresh('model.onnx');
  expect(cli(['export', `${out}/model.shardwood`, '--onnx', path]).stderr).toBe('');
  const cell = (row, name) =>
    name === 'time' ? Date.parse(`${row.time}Z`) / 1000 : row[name] === '' ? null : row[name];
  const input = JSON.stringify(
    Object.fromEntries(Object.keys(some[0]).map((name) => [name, some.map((row) => cell(row, name))])),
  );
  return JSON.parse(
    execFileSync(process.execPath, [require.resolve('./onnx-run.cjs'), path], { input, encoding: 'utf8' }),
  );
}

const later = transactions(1000, { seed: 9 }).map((row, i) =>
  i % 40 ? row : { ...row, category: i % 80 ? 'casino' : '', amount: '', items: 1e9 },
);

test.each(['iforest', 'le-iforest'])(
  'onnxruntime gives the scores of %s, with new and missing values too',
  async (method) => {
    const { out } = await run('detect', payments, { method, ignore: ['planted'], rate: 0.02 });
    const ours = await rowsOf((await run('predict', file('later.csv', toCsv(later)), { model: out })).out);
    const theirs = runExported(out, later);
    expect(theirs.anomaly_score).toEqual(ours.map((row) => expect.closeTo(row.anomaly_score, 12)));
    expect(theirs.is_anomaly.map(Boolean)).toEqual(ours.map((row) => row.is_anomaly));
  },
);

test('the ensemble is refused, with what to do instead', async () => {
  const { status, stderr } = cli(['export', (await run('detect', payments)).out, '--onnx', fresh('model.onnx')]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/trees alone.*--method le-iforest/)]);
});

test.each([
  { label: 'category', reduction: 'none' },
  { label: 'category', reduction: 'extract', positive: 'fuel' },
  { label: 'card_present', reduction: 'select', threshold: 0.3, ignore: ['channel', 'km_from_home'] },
])('onnxruntime gives the predictions of a classifier with %j', async (options) => {
  const { out, classes } = await run('train', payments, { trees: 20, ...options });
  const ours = await rowsOf((await run('predict', file('later.csv', toCsv(later)), { model: out })).out);
  const theirs = runExported(out, later);
  expect(theirs.prediction).toEqual(ours.map((row) => String(row.prediction)));
  expect(theirs.probabilities).toEqual(
    ours.flatMap((row) => classes.map(({ column }) => expect.closeTo(row[column], 9))),
  );
});
