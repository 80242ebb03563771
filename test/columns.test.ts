import { range } from '../algorithms/arrays';
import { alertsOf, file, parquet, run, scoresOf } from './support';

const NOISE = 'ln(1 + hash(i) % 9973) AS noise';
const detect = async (select, options = {}, rows = 3000) =>
  run('detect', await parquet(`SELECT ${select} FROM range(${rows}) t(i)`), options);

test.each([
  ['i AS n', 'identifier'],
  ['(i * 7919) % 3000 + 1 AS shuffled', 'identifier'],
  ['i * 10 + hash(i, 1) % 5 AS rising', 'identifier'],
  ['md5(i::VARCHAR)::UUID AS u', 'identifier'],
  ["'row' || i AS name", 'identifier'],
  ['hash(i, 1) AS token', 'identifier'],
  ['hash(i, 1) % 400 AS customerId', 'identifier'],
  ['100000 + hash(i, 1) % 400 AS who', 'identifier'],
  ["'c' || hash(i, 1) % 400 AS customer", 'identifier'],
  ['hash(i, 1) % 12 AS store_id', 'feature', /category/],
  ['hash(i, 1) % 400 AS paid', 'feature', /number/],
  ['i % 2 = 0 AS flag', 'feature', /category/],
  ['(i % 1999 / 100)::DECIMAL(29, 2) AS price', 'feature', /number/],
  ['to_seconds(i % 77) AS wait', 'feature', /number/],
  ["TIMESTAMP '2026-01-01' + to_hours(i) AS seen", 'feature', /hour and weekday/],
  ["(TIMESTAMP '2026-01-01' + to_hours(i))::VARCHAR AS seen", 'feature', /hour and weekday/],
  ["(TIMESTAMP '2026-01-01' + to_minutes(i))::TIMESTAMP_NS AS seen", 'feature', /its hour$/],
  ['(1700000000 + 3600 * i) * 1000 AS created_at', 'feature', /hour and weekday/],
  ["DATE '2026-01-01' + (i % 90)::INT AS day", 'feature', /its weekday$/],
  ["TIME '00:00' + to_minutes(i) AS clock", 'feature', /its hour$/],
  ["TIMESTAMP '2026-01-01' + to_seconds(i) AS burst", 'unused'],
  ['7 AS same', 'constant'],
  ['NULL::DOUBLE AS nothing', 'empty'],
  ["'x'::BLOB AS bytes", 'unsupported'],
])('%s is %s', async (select, role, reason = /./) => {
  const { columns } = await detect(`${select}, ${NOISE}`, { trees: 5 });
  expect(columns[0]).toMatchObject({ role, reason: expect.stringMatching(reason) });
});

test('a stated type overrides the guess', async () => {
  const { columns } = await detect(`i AS n, i % 30 AS floor, ${NOISE}`, { type: ['n=number', 'floor=text'] });
  expect(columns.slice(0, 2).map(({ reason }) => reason)).toEqual(['a number', expect.stringMatching(/category/)]);
});

test.each(['ensemble', 'le-iforest', 'iforest'])('%s: identical rows flag nothing', async (method) => {
  const { flagged, out } = await detect("1.5 AS a, 'x' AS b", { method }, 100);
  expect([flagged, ...new Set(await scoresOf(out))]).toEqual([0, expect.closeTo(0.5)]);
});

test.each([2, 3, 7])('%d rows get finite scores', async (rows) => {
  const { out } = await detect(`${NOISE}, 'k' || i AS k`, {}, rows);
  expect((await scoresOf(out)).filter((score) => score > 0 && score < 1)).toHaveLength(rows);
});

test.each([
  ['a 0/1 column set once', '(i = 123)::INT', 500],
  ['a value that the sample misses', '(i = 123)::INT', 400_000],
  ['a step of 59 on 1,700,000,001', '1700000001 + 59 * (i = 123)::INT', 500],
  ['a rare category', "if(i = 123, 'gold', ['red', 'blue', 'green'][i % 3 + 1])", 5000],
  ['the one missing value', 'if(i = 123, NULL, i % 7 + 0.5)', 5000],
  [
    'the one row at night',
    "TIMESTAMP '2026-01-01' + to_days((i % 50)::INT) + to_hours(if(i = 123, 3, 9 + hash(i, 3) % 8)::INT)",
    20_000,
  ],
])('%s is the first alert', async (_, value, rows) => {
  const [first] = await alertsOf((await detect(`${value} AS x, hash(i) % 1000 / 10 AS noise`, {}, rows)).out);
  expect([first.source_row, first.anomaly_reasons[0].column]).toEqual(['123', 'x']);
});

test('an ordinary category in the wrong company is found, and so is the usual value for such a row', async () => {
  const kind = "['car', 'bike'][i % 2 + 1] AS kind, if(i % 2 = 0 AND i <> 500, 1500, 15) + hash(i) % 100 / 10 AS kilos";
  const [first] = await alertsOf((await detect(kind)).out);
  expect(first.source_row).toBe('500');
  expect(first.anomaly_reasons.map(({ column }) => column).sort()).toEqual(['kilos', 'kind']);
});

test('common gaps are no anomaly, even in a column that follows another', async () => {
  const { flagged } = await detect(
    'hash(i) % 1000 / 10 AS a, if(hash(i, 1) % 25 = 0, NULL, 2 * a + hash(i, 2) % 100 / 50) AS b',
  );
  expect(flagged).toBeLessThan(10);
});

test('extreme and missing numbers give finite scores, and are counted', async () => {
  const odd = ['inf', '-inf', '1e308', '-1e308', 'NaN', ''];
  const input = file('t.csv', `a,b,c\n${[...range(300)].map((i) => `${odd[i] ?? (i % 17) / 3},${i % 5},`).join('\n')}`);
  const { out, columns } = await run('detect', input);
  expect((await scoresOf(out)).every((score) => score > 0 && score < 1)).toBe(true);
  expect(
    (await alertsOf(out))
      .slice(0, 4)
      .map((row) => row.source_row)
      .sort(),
  ).toEqual(['0', '1', '2', '3']);
  expect(columns.map(({ role, missing }) => [role, missing])).toEqual([
    ['feature', 2],
    ['feature', 0],
    ['empty', undefined],
  ]);
});

test('100,000 distinct strings are a feature, with a small model', async () => {
  const { columns, flagged } = await detect(`'w' || hash(i, 1) % 100000 AS word, ${NOISE}`, { top: 1 }, 400_000);
  expect([columns[0].role, flagged]).toEqual(['feature', 1]);
});
