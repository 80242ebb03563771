import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { toCsv, transactions } from '../examples/transactions';
import { cli, file, fresh, summaryOf, write } from './support';

const payments = file('payments.csv', toCsv(transactions(4000)));

test('prints the top rows with their reasons, and writes the whole result', () => {
  const out = fresh();
  const { status, stdout, stderr } = cli([
    'detect',
    payments,
    '--out',
    out,
    '--id',
    'transaction_id',
    '--ignore',
    'planted',
  ]);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/Flagged \d+ of 4,000 rows/);
  expect(stdout).toMatch(/0\.\d{3} +T\d{7} +(km_from_home|amount|items) [\d.]+ \(typical [\d.]+\)/);
  expect(readdirSync(out)).toEqual(
    expect.arrayContaining(['_SUCCESS', 'alerts.parquet', 'model.shardwood', 'rows', 'summary.json']),
  );
  expect(readdirSync(out).filter((name) => name.startsWith('.'))).toEqual([]);
});

test('--json prints summary.json, and --quiet nothing', () => {
  const out = fresh();
  expect(JSON.parse(cli(['detect', payments, '--out', out, '--json']).stdout)).toEqual(summaryOf(out));
  expect(cli(['detect', payments, '--out', fresh(), '--quiet']).stdout).toBe('');
});

test('a value cannot send control codes to the terminal', () => {
  const rows = Array.from({ length: 500 }, (_, i) => `${i ? 'ok' : '\x1b[2Jgone'},${i ? i % 7 : 900}`);
  const { stdout } = cli([
    'detect',
    file('t.csv', `state,n\n${rows.join('\n')}`),
    '--out',
    fresh(),
    '--top',
    1,
    '--id',
    'state',
  ]);
  expect(stdout).toContain('gone');
  expect(stdout).not.toContain('\x1b');
});

test.each([
  ['a missing file', () => [fresh('none.csv')], /none\.csv: there is no such file/],
  ['an empty file', () => [file('empty.csv', '')], /empty\.csv is empty/],
  ['no rows', () => [file('t.csv', 'a,b\n')], /has no rows/],
  ['one row', () => [file('t.csv', 'a,b\n1,2\n')], /only one row/],
  [
    'no usable column',
    () => [file('t.csv', `key\n${Array.from({ length: 50 }, (_, i) => `k${i}`).join('\n')}`)],
    /no usable column[\s\S]*"key"/,
  ],
  [
    'a cut-off Parquet file',
    () => [file('t.parquet', 'PAR1 and then nothing')],
    /t\.parquet is not a readable Parquet file/,
  ],
  [
    'a file that is no table',
    () => [file('t.csv', Buffer.from([0x50, 0x4b, 3, 4, 0, 0xff, 0xfe]))],
    /neither Parquet nor UTF-8/,
  ],
  ['an unknown label', () => [payments, '--label', 'fraud'], /--label names the column "fraud"/],
  ['an unknown column', () => [payments, '--ignore', 'amount,nope'], /--ignore names the column "nope"/],
  ['a rate above 1', () => [payments, '--rate', 5], /--rate must be a number between 0 and 1.*but it is 5/],
  ['a word for a number', () => [payments, '--trees', 'many'], /--trees must be a whole number.*"many"/],
  ['an unknown method', () => [payments, '--method', 'magic'], /--method must be one of ensemble/],
  ['both --rate and --top', () => [payments, '--rate', 0.1, '--top', 3], /Give only one/],
  ['an unknown flag', () => [payments, '--fast'], /unknown option '--fast'/],
  ['a clash with a result column', () => [file('t.csv', 'Anomaly_Score,b\n1,2\n3,4\n')], /--result-prefix/],
])('%s exits 2 with its cause', (_, args, message) => {
  const out = fresh();
  const { status, stderr, stdout } = cli(['detect', ...args(), '--out', out]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect([status, stdout, existsSync(`${out}/_SUCCESS`)]).toEqual([2, '', false]);
});

test('inspect gives roles, missing values, shards and a cost', () => {
  const { stdout } = cli(['inspect', payments, '--label', 'planted', '--shard-rows', 1000]);
  expect(stdout).toMatch(/4,000 rows and 12 columns/);
  expect(stdout).toMatch(/km_from_home +DOUBLE +feature +[\d,]+ +a number\n/);
  expect(stdout).toMatch(/transaction_id +VARCHAR +identifier +nearly every value/);
  expect(stdout).toMatch(/4 shards of about 1,000 rows[\s\S]*roughly \$0\.000\d/);
});

describe('the folder for results', () => {
  test('a failed run leaves error.json, and a good one takes its place', () => {
    const out = fresh();
    cli(['detect', file('t.csv', 'a,b\n'), '--out', out]);
    expect(readdirSync(out)).toEqual(['error.json']);
    expect(JSON.parse(readFileSync(`${out}/error.json`, 'utf8')).message).toMatch(/no rows/);
    expect(cli(['detect', payments, '--out', out]).status).toBe(0);
    expect(existsSync(`${out}/error.json`)).toBe(false);
  });

  test('an earlier result needs --overwrite, survives a failure, and leaves no stale part', () => {
    const out = fresh();
    cli(['detect', payments, '--out', out, '--shard-rows', 1000]);
    const earlier = summaryOf(out);
    expect(cli(['detect', payments, '--out', out]).stderr).toMatch(/--overwrite/);
    expect(cli(['detect', file('t.csv', 'a,b\n'), '--out', out, '--overwrite']).status).toBe(2);
    expect([summaryOf(out), existsSync(`${out}/_SUCCESS`), readdirSync(`${out}/rows`).length]).toEqual([
      earlier,
      true,
      4,
    ]);
    expect(cli(['detect', payments, '--out', out, '--overwrite']).status).toBe(0);
    expect(readdirSync(`${out}/rows`)).toEqual(['part-00000.parquet']);
  });

  test.each(['summary.json', 'rows/notes.txt', 'alerts.parquet', 'error.json'])(
    "the user's own %s is never replaced",
    (name) => {
      const out = fresh();
      write(`${out}/${name}`, 'mine');
      expect(cli(['detect', payments, '--out', out, '--overwrite']).stderr).toMatch(/is in the way/);
      expect(readFileSync(`${out}/${name}`, 'utf8')).toBe('mine');
    },
  );

  test.each(['/results', ''])('results at "%s" inside the input are not read back', (below) => {
    const folder = dirname(file('payments.csv', readFileSync(payments)));
    for (const _ of [1, 2])
      expect(cli(['detect', folder, '--out', folder + below, '--overwrite']).stdout).toMatch(/of 4,000 rows/);
    expect(readFileSync(`${folder}/payments.csv`)).toEqual(readFileSync(payments));
  });

  test('a run may not replace the model that it reads', () => {
    const out = fresh();
    cli(['detect', payments, '--out', out]);
    const { stderr } = cli(['predict', payments, '--model', `${out}/model.shardwood`, '--out', out, '--overwrite']);
    expect(stderr).toMatch(/would replace .*model\.shardwood/);
  });
});
