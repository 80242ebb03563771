import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import fc from 'fast-check';
import { Random } from '../algorithms/random';
import { WARM_UP } from '../algorithms/stream/epochs';
import { WindowDistance } from '../algorithms/stream/window';
import { StreamDetector } from '../data/stream/detector';
import { readState, writeState } from '../data/stream/state';
import { CLI, cli, file, fresh, rowsOf, run, summaryOf } from './support';

function gaussians(count, width, change = (_row, _i) => {}) {
  const random = new Random(count, 'test');
  return Array.from({ length: count }, (_, i) => {
    const row = Object.fromEntries(Array.from({ length: width }, (_, f) => [`x${f}`, random.gaussian()]));
    change(row, i);
    return row;
  });
}

const mixed = gaussians(9000, 3, (row, i) => {
  Object.assign(row, { city: ['Oslo', 'Rome', 'Lima'][(i * i) % 3], late: i < 500 ? null : 'yes', open: i % 5 === 0 });
  if (i % 97 === 0) row.x1 = null;
  if (i % 701 === 700) row.x0 = 40;
  if (i > 6000) row.x2 += 9;
});
const csv = (rows) => `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => row.join()).join('\n')}\n`;
const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const resultOf = (row) => [row.anomaly_score, row.is_anomaly, row.anomaly_reasons];
const answers = ({ stdout }) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const flagged = (results) => results.filter((result) => result.is_anomaly).length;

describe.each([
  ['ensemble', 1000],
  ['ldvp', 100],
])('%s gives the same results', (method, window) => {
  const flags = ['--method', method, '--window', window];
  const expected = new StreamDetector({ method, window }).pushBatch(mixed).map(resultOf);

  test('one by one, and from a saved state', () => {
    expect(expected.filter(([, flag]) => flag).length).toBeGreaterThan(10);
    let detector = new StreamDetector({ method, window });
    const results = mixed.map((row, i) => {
      if (i % 1777 === 50) detector = new StreamDetector({}, detector.save());
      return resultOf(detector.push(row));
    });
    expect(results).toEqual(expected);
  });

  test.each([undefined, 700])('in shards of %s rows', async (shardRows) => {
    const { out, stream, flagged } = await run('stream', file('t.csv', csv(mixed)), { method, window, shardRows });
    expect((await rowsOf(out)).map(resultOf)).toEqual(expected);
    expect(stream.timeline).toHaveLength(500);
    expect(stream.timeline.reduce((sum, bucket) => sum + bucket.flagged, 0)).toBe(flagged);
  });

  test('on a pipe', () => {
    for (const input of [csv(mixed), jsonl(mixed)])
      expect(answers(cli(['stream', '-', ...flags], { input })).map(resultOf)).toEqual(expected);
  });

  test('from a first half, then a pipe, then a file, through --state', async () => {
    const [state, first, last] = [fresh('state'), fresh(), fresh()];
    cli(['stream', file('a.csv', csv(mixed.slice(0, 4500))), '--out', first, '--state', state, ...flags]);
    const piped = answers(cli(['stream', '-', '--state', state], { input: jsonl(mixed.slice(4500, 7300)) }));
    cli(['stream', file('b.csv', csv(mixed.slice(7300))), '--out', last, '--state', state, '--shard-rows', 600]);
    expect([...(await rowsOf(first)), ...piped, ...(await rowsOf(last))].map(resultOf)).toEqual(expected);
    expect(summaryOf(last).stream).toMatchObject({ previousFile: 'a.csv', lastFile: 'b.csv', rowsBefore: 7300 });
  });
});

test('the window kernel equals a plain search', () => {
  const [width, size, count] = [5, 70, 300];
  const random = new Random(0, 'test');
  const block = new Float32Array(512 * width).map(() => random.below(9) - 4);
  const out = new Float64Array(count);
  new WindowDistance(width, size).slide(block, count, 0, out);
  for (let row = 8; row < count; row++) {
    const least = Array(8).fill(Number.POSITIVE_INFINITY);
    for (let other = Math.max(0, row - size); other < row; other++) {
      let distance = 0;
      for (let f = 0; f < width; f++) distance += Math.abs(block[512 * f + row] - block[512 * f + other]);
      least[(other % size) % 8] = Math.min(least[(other % size) % 8], distance);
    }
    expect(out[row]).toBe(least.reduce((a, b) => a + b) / 8);
  }
});

test.each([1, 4, 15])('a clean stream of %i columns has no score while it warms up, and few alarms', (width) => {
  const results = new StreamDetector().pushBatch(gaussians(20_000, width));
  expect(results.findIndex((result) => result.anomaly_score !== null)).toBe(WARM_UP);
  expect(flagged(results.slice(0, WARM_UP))).toBe(0);
  expect(flagged(results)).toBeLessThanOrEqual(40);
});

test('a lasting shift alarms and then settles, but a burst is flagged to its end', () => {
  const shifted = (row, i) => {
    if (i >= 8000 || (i >= 4000 && i < 4400)) row.x0 += 10;
    if (i >= 8000) row.x1 -= 10;
  };
  const results = new StreamDetector().pushBatch(gaussians(14_000, 4, shifted));
  expect(flagged(results.slice(4000, 4400))).toBeGreaterThan(360);
  expect(flagged(results.slice(8000, 8100))).toBeGreaterThan(90);
  expect(flagged(results.slice(9500))).toBeLessThan(20);
});

test.each(['ensemble', 'ldvp'])('%s: after a constant stretch, two spikes outrank a tiny step', (method) => {
  const rows = Array.from({ length: 700 }, (_, i) => ({ x: { 500: 5.0001, 600: 50, 603: 50 }[i] ?? 5 }));
  const results = new StreamDetector({ method }).pushBatch(rows);
  expect(flagged(results.slice(0, 500))).toBe(0);
  expect([results[600].is_anomaly, results[603].is_anomaly]).toEqual([true, true]);
  expect(results[500].anomaly_score).toBeLessThan(results[603].anomaly_score);
});

test.each(['ensemble', 'ldvp'])('%s gives extreme values scores from 0 to 1', (method) => {
  const odd = [1 / 0, -1 / 0, Number.NaN, 1e308, -1e308, null];
  const rows = gaussians(600, 2, (row, i) => Object.assign(row, i % 20 ? {} : { x0: odd[(i / 20) % 6] }));
  const results = new StreamDetector({ method }).pushBatch(rows).slice(WARM_UP);
  expect(results.filter(({ anomaly_score }) => !(anomaly_score > 0 && anomaly_score < 1))).toEqual([]);
});

test.each([0, 1])('a file of %i rows gives a result', async (count) => {
  const { out } = await run('stream', file('t.csv', `a,b\n${'1,2\n'.repeat(count)}`));
  expect((await rowsOf(out)).map(resultOf)).toEqual(Array(count).fill([null, false, null]));
});

test('a bad line is reported with its number, and the stream goes on', () => {
  const input = `${jsonl(mixed.slice(0, 200))}{oops\n{"x0":"12x"}\n${jsonl(mixed.slice(200, 300))}`;
  const ended = cli(['stream', '-'], { input });
  expect(ended.status).toBe(0);
  expect(ended.stderr).toMatch(/line 201: .*not valid JSON.*\n.*line 202: Column "x0" has "12x"/);
  expect(answers(ended).map(resultOf)).toEqual(new StreamDetector().pushBatch(mixed.slice(0, 300)).map(resultOf));
});

test('a line is answered before the next, with its digits, and a signal saves the state', async () => {
  const state = fresh('state');
  const child = spawn(process.execPath, [CLI, 'stream', '-', '--drop', 'secret', '--state', state]);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  for (let i = 0; i < 3; i++) {
    child.stdin.write(`{"id":9007199254740993,"secret":{"a":["}",1]},"x":${i}}\n`);
    expect((await lines.next()).value).toContain(
      `{"id":9007199254740993,"x":${i},"source_file":"-","source_row":${i},`,
    );
  }
  child.kill('SIGTERM');
  await once(child, 'exit');
  const resumed = cli(['stream', file('t.csv', 'id,x\n1,2\n'), '--out', fresh(), '--state', state, '--json']);
  expect(JSON.parse(resumed.stdout).stream.rowsBefore).toBe(3);
});

test('a damaged state, or one with other settings, gives a clear error', () => {
  const detector = new StreamDetector();
  detector.pushBatch(mixed.slice(0, 300));
  const saved = detector.save();
  const damage = fc.property(fc.nat(saved.length - 1), fc.boolean(), (at, cut) => {
    const bytes = cut ? saved.subarray(0, at) : Uint8Array.from(saved, (byte, i) => (i === at ? byte ^ 4 : byte));
    expect(() => new StreamDetector({}, bytes)).toThrow(/not a stream's state|newer|damaged/);
  });
  fc.assert(damage, { seed: 1, numRuns: 50 });
  const state = readState(saved, 'state');
  expect(() => new StreamDetector({}, writeState({ ...state, columns: [] }))).toThrow(/not a valid stream's state/);
  expect(() => new StreamDetector({ window: 50 }, saved)).toThrow(/made with 1000/);
  expect(() => new StreamDetector({ label: 'x0' }, saved)).toThrow(/has learned the column "x0"/);
});

test('a pipe reads decimal commas, stated dates and dotted times as a file does', async () => {
  const lines = mixed.slice(0, 600).map(({ x0 }, i) => {
    const clock = `${String(i % 24).padStart(2, '0')}.00.00`;
    return `${1 + Math.floor(i / 24)}/03/2004;${clock};${x0.toFixed(2).replace('.', ',')}\n`;
  });
  const input = `day;clock;x\n${lines.join('')}`;
  const { out } = await run('stream', file('t.csv', input));
  const piped = answers(cli(['stream', '-', '--date-order', 'dmy'], { input }));
  expect(piped.map(resultOf)).toEqual((await rowsOf(out)).map(resultOf));
});

const spelled = (locale, options) => (x) => x.toLocaleString(locale, options);
test.each([
  ['dollars', ',', spelled('en-US', { style: 'currency', currency: 'USD', currencySign: 'accounting' })],
  ['euros', ';', spelled('de-DE', { style: 'currency', currency: 'EUR' })],
  ['grouped by commas', '\t', spelled('en-US', { maximumFractionDigits: 1 })],
  ['grouped by points', '\t', spelled('de-DE', { maximumFractionDigits: 1 })],
  ['percentages', ',', (x) => `${(x / 50).toFixed(1)}%`],
])('a pipe reads %s as a file does', async (_name, separator, spell) => {
  const lines = mixed.slice(0, 400).map(({ x0, city }) => `"${spell(2000 * x0)}"${separator}${city}\n`);
  const input = `amount${separator}city\n${lines.join('')}`;
  const { out } = await run('stream', file('t.csv', input));
  const piped = answers(cli(['stream', '-'], { input }));
  expect(piped.map(resultOf)).toEqual((await rowsOf(out)).map(resultOf));
});

test('a comma that could mark decimals or thousands is refused until a value settles it', () => {
  const detector = new StreamDetector();
  detector.pushBatch(Array.from({ length: 40 }, (_, i) => ({ amount: `${i}` })));
  expect(() => detector.push({ amount: '1,200' })).toThrow(/could mark decimals or thousands/);
  detector.push({ amount: '12,5' });
  detector.push({ amount: '1,200' });
  expect(detector.rows).toBe(42);
});

test('a pipe reads American dates and twelve-hour clocks as a file does', async () => {
  const lines = mixed.slice(0, 400).map(({ x0 }, i) => {
    const when = new Date(Date.UTC(2004, 2, 13, i, 5)).toLocaleString('en-US', { timeZone: 'UTC' });
    return `"${when.replace('\u202f', ' ')}",${x0}\n`;
  });
  const input = `when,x\n${lines.join('')}`;
  const { out } = await run('stream', file('t.csv', input));
  expect(answers(cli(['stream', '-'], { input })).map(resultOf)).toEqual((await rowsOf(out)).map(resultOf));
});

test('a date that reads both ways is refused until a value settles it', () => {
  const detector = new StreamDetector();
  detector.pushBatch(Array.from({ length: 40 }, (_, x) => ({ x, day: '10/03/2004' })));
  expect(() => detector.push({ x: 1, day: '11/03/2004' })).toThrow(/day first or month first/);
  detector.push({ x: 1, day: '13/03/2004' });
  detector.push({ x: 1, day: '01/04/2004' });
  expect(() => detector.push({ x: 1, day: '04/13/2004' })).toThrow(/not a date/);
});
