import { readFileSync } from 'node:fs';
import { range } from '../algorithms/arrays';
import { Random } from '../algorithms/random';
import { generateKind } from '../bench/kinds';
import { toCsv, transactions } from '../examples/transactions';
import { alertsOf, cli, file, fresh, parquet, rowsOf, run, scoresOf, summaryOf, write } from './support';

const rows = transactions(20_000);
const payments = file('payments.csv', toCsv(rows));
const options = { label: 'planted' };
const detect = (input, more = {}) => run('detect', input, more);
const table = (values) => file('t.csv', [values[0].map((_, i) => `x${i}`), ...values].join('\n'));

describe('on generated payments', () => {
  let result;
  let scored;
  beforeAll(async () => {
    result = await detect(payments, options);
    scored = await rowsOf(result.out);
  });

  test('finds the planted frauds, and names the columns that were changed', () => {
    expect(result.metrics.averagePrecision).toBeGreaterThan(0.9);
    expect(result.metrics.recall).toBeGreaterThan(0.9);
    const causes = { 'huge amount': ['amount'], 'card testing': ['items'], 'far away': ['km_from_home', 'country'] };
    for (const row of scored.filter(({ planted, is_anomaly }) => is_anomaly && planted !== 'no')) {
      const [first] = row.anomaly_reasons;
      expect(causes[row.planted]).toContain(first.column);
      expect(first.value).toBe(String(row[first.column]));
    }
  });

  test('writes every row once, in order, and reasons for flagged rows alone', () => {
    expect(Object.keys(scored[0])).toEqual([
      ...Object.keys(rows[0]),
      'source_file',
      'source_row',
      'anomaly_score',
      'is_anomaly',
      'anomaly_reasons',
    ]);
    expect(scored.map((row) => [row.transaction_id, row.amount, row.source_file, row.source_row])).toEqual(
      rows.map((row, i) => [row.transaction_id, row.amount, 'payments.csv', String(i)]),
    );
    expect(
      scored.every(
        (row) =>
          row.is_anomaly === row.anomaly_score > result.threshold && row.is_anomaly === (row.anomaly_reasons !== null),
      ),
    ).toBe(true);
  });

  test('alerts.parquet has the flagged rows, highest first', async () => {
    const flagged = scored.filter((row) => row.is_anomaly).sort((a, b) => b.anomaly_score - a.anomaly_score);
    expect(await alertsOf(result.out)).toEqual(flagged.map((row, i) => ({ ...row, rank: String(i + 1) })));
    expect(result.flagged).toBe(flagged.length);
  });

  test('the summary gives each column a role, and counts what is missing', () => {
    const column = (name) => result.columns.find((other) => other.name === name);
    expect(['transaction_id', 'customer_id', 'time', 'country', 'planted'].map((name) => column(name).role)).toEqual([
      'identifier',
      'identifier',
      'feature',
      'feature',
      'label',
    ]);
    expect(column('km_from_home').missing).toBe(rows.filter((row) => row.km_from_home === '').length);
  });

  test("next quarter's rows are flagged no more often", async () => {
    const later = file(
      'later.csv',
      toCsv(
        transactions(20_000, { seed: 1, firstDay: 100 }).map((row) => ({
          ...row,
          customer_id: row.customer_id + 5000,
        })),
      ),
    );
    const predicted = await run('predict', later, { model: result.out });
    expect(predicted.flagged).toBeLessThan(1.5 * result.flagged);
    expect(predicted.metrics.recall).toBeGreaterThan(0.9);
  });

  test('the threshold belongs to the model: rows that are all extreme are all flagged', async () => {
    const extreme = file('t.csv', toCsv(rows.slice(0, 20).map((row) => ({ ...row, amount: 50_000 }))));
    expect((await run('predict', extreme, { model: result.out })).flagged).toBe(20);
  });

  test('predict matches columns by name, and counts categories that it never saw', async () => {
    const shuffled = rows.slice(0, 300).map((row, i) => {
      const entries = Object.entries({ ...row, extra: 1, category: i < 7 ? 'casino' : row.category });
      return Object.fromEntries(entries.reverse().map(([name, value]) => [name.toUpperCase(), value]));
    });
    const predicted = await run('predict', file('t.csv', toCsv(shuffled)), { model: result.out });
    expect((await scoresOf(predicted.out)).slice(7)).toEqual(scored.slice(7, 300).map((row) => row.anomaly_score));
    expect(predicted.columns.find(({ name }) => name === 'CATEGORY').unseen).toBe(7);
    await expect(run('predict', payments, { model: result.out, drop: ['items'] })).rejects.toThrow(
      /needs the column "items"/,
    );
  });

  test('predict reports the columns that have drifted, and no others', async () => {
    const later = transactions(5000, { seed: 2, firstDay: 200 });
    const driftOf = async (some) => (await run('predict', file('t.csv', toCsv(some)), { model: result.out })).drift;
    expect([await driftOf(later), await driftOf(later.slice(0, 30))]).toEqual([[], []]);
    const moved = later.map((row, i) => ({
      ...row,
      amount: 3 * row.amount,
      channel: i % 2 ? 'wallet' : row.channel,
      minutes_since_last: i % 3 ? row.minutes_since_last : '',
    }));
    expect(Object.fromEntries((await driftOf(moved)).map(({ column, change }) => [column, change]))).toEqual({
      amount: expect.stringMatching(/^values above [\d.]+ went from \d+% to \d+% of rows$/),
      channel: expect.stringMatching(/^rare or new values went from 0% to [45]\d%/),
      minutes_since_last: expect.stringMatching(/^missing values went from 0% to 3\d%/),
    });
  });

  test('neither the order of the columns nor the case of a category changes a score', async () => {
    const respelled = rows.map((row, i) =>
      Object.fromEntries(
        Object.entries({ ...row, category: i % 9 ? row.category : row.category.toUpperCase() }).reverse(),
      ),
    );
    expect(await scoresOf((await detect(file('t.csv', toCsv(respelled)), options)).out)).toEqual(
      scored.map((row) => row.anomaly_score),
    );
  });

  test.each([0, 1])('predict takes %d rows', async (count) => {
    const input = file(
      't.csv',
      toCsv(rows)
        .split('\n', count + 1)
        .join('\n'),
    );
    const { out } = await run('predict', input, { model: result.out });
    expect(await scoresOf(out)).toEqual(scored.slice(0, count).map((row) => row.anomaly_score));
  });

  test.each([
    ['cut off', (bytes) => bytes.subarray(0, 5000), /cut off or damaged/],
    ['changed', (bytes) => bytes.fill(7, 9000, 9004), /cut off or damaged/],
    ['from a newer version', (bytes) => bytes.fill(9, 16, 17), /newer Shardwood/],
    ['something else', () => 'a,b\n1,2\n', /not a Shardwood model/],
  ])('a model that is %s is refused', async (_, spoil, message) => {
    const model = file('model.shardwood', spoil(readFileSync(`${result.out}/model.shardwood`)));
    await expect(run('predict', payments, { model })).rejects.toThrow(message);
  });

  test('--rate sets the stored threshold', async () => {
    const { flagged, out } = await detect(payments, { ...options, rate: 0.02 });
    expect(flagged).toBe(400);
    expect((await run('predict', payments, { model: out })).flagged).toBe(400);
  });

  test('--keep, --id, --drop and --result-prefix shape the result', async () => {
    const { out } = await detect(payments, {
      keep: ['Amount'],
      id: ['transaction_id'],
      drop: ['country'],
      resultPrefix: 'x_',
    });
    expect(Object.keys((await alertsOf(out))[0]).join()).toBe(
      'transaction_id,amount,x_source_file,x_source_row,x_anomaly_score,x_is_anomaly,x_anomaly_reasons,x_rank',
    );
    expect(readFileSync(`${out}/model.shardwood`, 'latin1')).not.toContain('country');
  });
});

test.each(['ensemble', 'le-iforest', 'iforest'])(
  '%s gives the same scores however the work is split',
  async (method) => {
    // More rows than the sample takes.
    const select =
      "SELECT i AS n, hash(i) % 1000 / 7 AS a, ln(1 + hash(i, 1) % 9999) AS b, nullif('k' || hash(i, 2) % 9, 'k0') AS c FROM range(80000) t(i)";
    const whole = await parquet(select, undefined, ', ROW_GROUP_SIZE 30000');
    const folder = fresh('parts');
    for (const [part, where] of ['n < 11', 'n BETWEEN 11 AND 49999', 'n >= 50000'].entries())
      await parquet(`FROM (${select}) WHERE ${where}`, `${folder}/${part}.parquet`);
    const first = await detect(whole, { method });
    const threaded = fresh();
    cli(['detect', whole, '--out', threaded, '--method', method, '--threads', 3, '--shard-rows', 1500]);
    const others = [
      summaryOf(threaded),
      await detect(folder, { method }),
      await run('predict', folder, { model: first.out, shardRows: 7001 }),
    ];
    const scores = await scoresOf(first.out);
    for (const { out = threaded, model } of others) {
      expect(model.hash).toBe(first.model.hash);
      expect((await scoresOf(out)).every((score, row) => score === scores[row])).toBe(true);
    }
    expect((await detect(whole, { method, seed: 1 })).model.hash).not.toBe(first.model.hash);
  },
);

test.each([0, 25, 2000])('--top %d flags exactly that many, ties by row, over many shards', async (top) => {
  const input = table([...range(700)].map((i) => [i % 5, i % 50 === 0 ? 9 : i % 2]));
  const { out, flagged, stages } = await detect(input, { top, shardRows: 5 });
  const ranked = (await rowsOf(out)).sort((a, b) => b.anomaly_score - a.anomaly_score).slice(0, top);
  expect(flagged).toBe(Math.min(top, 700));
  expect((await alertsOf(out)).map((row) => row.source_row)).toEqual(ranked.map((row) => row.source_row));
  expect(stages.find(({ name }) => name === 'publish').tasks).toBe(12);
});

describe('the threshold', () => {
  const draws = { Gaussian: (random) => random.gaussian(), uniform: (random) => 3.46 * random.unit() };
  test.each([
    ['Gaussian', 2],
    ['Gaussian', 20],
    ['uniform', 5],
  ])('passes few clean %s rows of %d columns, and nearly all gross outliers', async (kind, width) => {
    const random = new Random(0, kind);
    const clean = Array.from({ length: 30_000 }, () =>
      Array.from({ length: width }, () => draws[kind](random).toFixed(4)),
    );
    expect((await detect(table(clean))).flagged).toBeLessThanOrEqual(60);
    const { out } = await detect(
      table(clean.map((row, i) => (i % 200 ? row : row.with(random.below(width), i % 400 ? 10 : -8)))),
    );
    expect((await alertsOf(out)).filter((row) => row.source_row % 200 === 0).length).toBeGreaterThanOrEqual(143);
  });

  test.each([1, 3, 250])('far-out rows do not tie, in %d columns', async (width) => {
    const random = new Random(0, 'far');
    const values = Array.from({ length: 600 }, (_, i) =>
      Array.from({ length: width }, (_, f) => (i < 5 && f === 0 ? 10 ** (2 + 3 * i) : random.gaussian())),
    );
    const scores = await scoresOf((await detect(table(values))).out);
    expect(
      scores.slice(0, 5).every((score, i) => score < 1 && score > (scores[i - 1] ?? Math.max(...scores.slice(5)))),
    ).toBe(true);
  });
});

test.each([
  ['global', 0.99],
  ['local, 2 columns', 0.97],
  ['local, 6 columns', 0.97],
  ['broken linear dependency', 0.98],
  ['broken curved dependency', 0.92],
  ['among 50 Gaussian noise columns', 0.97],
  ['tight cluster', 0.98],
  ['sparse 0/1 columns', 0.95],
])('the default ranks anomalies of the kind "%s" with a ROC-AUC above %d', async (kind, least) => {
  expect((await detect(file('t.csv', generateKind(kind)), { label: 'label' })).metrics.rocAuc).toBeGreaterThan(least);
});

test.each([
  { method: 'iforest' },
  { method: 'le-iforest' },
  { method: 'le-iforest', split: 'highest-entropy', cut: 'random' },
])('%j finds global anomalies and gives reasons', async (more) => {
  const { metrics, top } = await detect(write(fresh('t.csv'), generateKind('global')), {
    label: 'label',
    top: 5,
    ...more,
  });
  expect(metrics.rocAuc).toBeGreaterThan(0.95);
  expect(top.every(({ reasons }) => Math.abs(reasons[0].value) > 2)).toBe(true);
});
