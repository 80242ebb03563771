import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { range } from '../algorithms/arrays';
import { Random } from '../algorithms/random';
import { FieldReader } from '../data/encoding/fields';
import { AnomalyModel } from '../data/model/anomalies';
import { readModel } from '../data/model/file';
import { toCsv, transactions } from '../examples/transactions';
import { OPTIONS, settingsFor } from '../pipelines/options';
import { CLI, cli, file, fresh, parquet, run, scoresOf, summaryOf } from './support';

const payments = file('payments.csv', toCsv(transactions(6000)));
const argsFor = (out, seed) =>
  ['detect', payments, '--out', out, '--overwrite', '--shard-rows', 500, '--seed', seed].map(String);

/** Starts a run, and signals it `delay` milliseconds after it has begun to write. */
async function interrupt(out, seed, signal, delay) {
  const child = spawn(process.execPath, [CLI, ...argsFor(out, seed)], { stdio: 'ignore' });
  const ended = new Promise((resolve) => child.once('exit', (_, by) => resolve(by)));
  while (child.exitCode === null && !readdirSync(out).some((name) => name.startsWith(`.shardwood-${child.pid}-`)))
    await sleep(2);
  await sleep(delay);
  child.kill(signal);
  return ended;
}

describe('a run that is stopped', () => {
  const out = fresh();
  const expected = [];
  let milliseconds;
  beforeAll(async () => {
    for (const seed of [1, 0]) {
      cli(argsFor(out, seed));
      expected[seed] = await scoresOf(out);
    }
    milliseconds = 1000 * summaryOf(out).seconds;
  });

  async function expectWholeResult() {
    expect(existsSync(`${out}/_SUCCESS`)).toBe(true);
    expect(await scoresOf(out)).toEqual(expected[summaryOf(out).settings.seed]);
  }

  /** A kill during the swap is mended by the next run, even one that may not overwrite. */
  async function expectWholeAfterKill() {
    if (!existsSync(`${out}/_SUCCESS`))
      expect(cli(['detect', payments, '--out', out]).stderr).toMatch(/already holds a result/);
    await expectWholeResult();
  }

  test.each([0, 2, 6, 7, 11])('by a kill after %d moves of the swap loses nothing', async (moves) => {
    const hook = `const fs = require('fs'), rename = fs.renameSync; let left = ${moves};
      fs.renameSync = (...paths) => (/\\.shardwood-[^/]*\\/(temp|work|result\\/\\.partial)/.test(paths[0]) || left-- ? rename(...paths) : process.kill(process.pid, 'SIGKILL'));`;
    const seed = 1 - summaryOf(out).settings.seed;
    const { signal } = spawnSync(process.execPath, ['--require', file('hook.cjs', hook), CLI, ...argsFor(out, seed)]);
    expect([signal, existsSync(`${out}/_SUCCESS`)]).toEqual(['SIGKILL', moves === 0]);
    await expectWholeAfterKill();
    expect(summaryOf(out).settings.seed).toBe(moves ? seed : 1 - seed);
  });

  test('by a kill at any moment leaves a whole result, and the next run clears up', async () => {
    const random = new Random(0, 'kills');
    for (const _ of range(6)) {
      await interrupt(out, 1 - summaryOf(out).settings.seed, 'SIGKILL', 1.1 * milliseconds * random.unit());
      await expectWholeAfterKill();
    }
    expect(cli(argsFor(out, 0)).status).toBe(0);
    expect(readdirSync(out).filter((name) => name.startsWith('.'))).toEqual([]);
  });

  test.each([0, 0.3, 0.6])('by Ctrl-C at %d of its time leaves no scratch file', async (share) => {
    await interrupt(out, 1, 'SIGINT', share * milliseconds);
    expect(readdirSync(out).filter((name) => name.startsWith('.'))).toEqual([]);
    await expectWholeResult();
  });

  test.each([20, 200])(
    'by a limit of %d blocks on what it writes says so, and leaves the earlier result',
    async (blocks) => {
      const { status, stderr } = spawnSync(
        'sh',
        ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, CLI, ...argsFor(out, 1)],
        { encoding: 'utf8' },
      );
      expect([status, stderr]).toEqual([2, expect.stringMatching(/no room for the results/)]);
      await expectWholeResult();
    },
  );

  test('by its AbortSignal rejects, and leaves the earlier result', async () => {
    const stop = new AbortController();
    const onProgress = ({ stage }) => stage === 'score' && stop.abort();
    await expect(
      run('detect', payments, { out, overwrite: true, shardRows: 500, onProgress, signal: stop.signal }),
    ).rejects.toMatchObject({ name: 'AbortError' });
    await expectWholeResult();
  });
});

test('a model that is changed, and given a right checksum again, is refused clearly or scores', async () => {
  const { out } = await run('detect', file('t.csv', toCsv(transactions(300))), { trees: 3 });
  const whole = readFileSync(`${out}/model.shardwood`);
  const random = new Random(0, 'model fuzz');
  const outcomes = new Set();
  for (const round of range(600)) {
    const bytes = Buffer.from(whole);
    const header = 56 + bytes.readUInt32LE(52);
    for (const _ of range(1 + random.below(4))) {
      const at = 52 + random.below((round % 3 ? header : bytes.length) - 52);
      bytes[at] =
        bytes[at] >= 48 && bytes[at] <= 57 ? 48 + random.below(10) : round % 3 === 1 ? bytes[at] : random.below(256);
    }
    createHash('sha256').update(bytes.subarray(52)).digest().copy(bytes, 20);
    try {
      const model = readModel(bytes, 'model');
      const batch = model.columns.map(() => ({ kind: 'real', numbers: Float64Array.of(1, 1e9, Number.NaN) }));
      new AnomalyModel(model).score(
        { count: 3, batch, values: new FieldReader(model.columns).read(batch) },
        () => true,
      );
      outcomes.add('scored');
    } catch (error) {
      outcomes.add(error.name === 'InputError' ? 'refused' : error.stack);
    }
  }
  expect(outcomes).toEqual(new Set(['refused', 'scored']));
});

test.each(Object.keys(OPTIONS))("any settings for %s are taken, or refused with the option's name", (pipeline) => {
  const settings = fc.oneof(
    fc.anything(),
    fc.dictionary(fc.constantFrom(...Object.keys(OPTIONS[pipeline].shape)), fc.anything({ withBigInt: true }), {
      maxKeys: 3,
    }),
  );
  fc.assert(
    fc.property(settings, (given) => {
      try {
        expect(settingsFor(pipeline, given).resultPrefix).toEqual(expect.any(String));
      } catch (error) {
        expect(error).toMatchObject({ name: 'InputError', message: expect.stringMatching(/--[a-z]|[Oo]ptions? /) });
      }
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test.each(
  [
    [
      'columns',
      async () => file('t.csv', `${[...range(20_001)].map((i) => `c${i}`)}\n${[...range(20_001)]}\n`),
      /20,001 columns, and the limit is 20,000/,
    ],
    [
      'a first line',
      async () => file('t.csv.gz', gzipSync(Buffer.alloc(200 << 20, 'a'), { level: 1 })),
      /a line of more than 16 MB/,
    ],
    [
      'the last line',
      async () => file('t.csv', `a,b\n${'1,2\n'.repeat(50_000)}1,${'x'.repeat(40 << 20)}\n`),
      /a line of more than 16 MB/,
    ],
    [
      'nesting',
      () => parquet(`SELECT 1 AS a, ${'['.repeat(40)}1${']'.repeat(40)} AS deep FROM range(3)`),
      /"deep" is nested more than 32 levels/,
    ],
    [
      'classes',
      () => parquet('SELECT i % 1500 AS label, sin(i) AS x FROM range(3000) t(i)'),
      /more than 1,000 different values/,
      '--label',
      'label',
    ],
  ].map(([name, make, message, ...flags]) => [name, make, message, flags]),
)('input past the limit on %s is refused, in a small heap', async (_, make, message, flags) => {
  const env = { ...process.env, NODE_OPTIONS: '--max-old-space-size=400' };
  const { status, stderr } = cli(['detect', await make(), '--out', fresh(), ...flags], { env });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});
