import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { toCsv, transactions } from '../../examples/transactions';
import { PIPELINES } from '../../pipelines/pipelines';
import { installLocalStack } from '../../tools/localstack';
import { cli, file, fresh, parquet, sql, summaryOf, write } from '../support';
import { until, useLocalStack } from './harness';

const JOBS = {
  sharded: { pipeline: 'detect', shardRows: 1000 },
  budget: { pipeline: 'detect', shardRows: 100, top: 30 },
  narrow: { pipeline: 'detect', keep: ['none'], ignore: ['filler'], shardRows: 20_480 },
  sensor: { pipeline: 'stream', shardRows: 1000 },
  sliced: { pipeline: 'detect', shardRows: 4096 },
  learn: { pipeline: 'train', label: 'category', trees: 40, reduction: 'select', shardRows: 1000 },
  sort: { pipeline: 'predict', follows: 'learn' },
  later: { pipeline: 'predict', follows: 'detect' },
  pinned: { pipeline: 'predict', model: 'models/pinned.shardwood' },
};

const payments = file('payments.csv', toCsv(transactions(3000)));
const numbers = (rows, salt = 0) =>
  `SELECT i, hash(i, ${salt}) % 9973 / 7 AS a, ln(1 + hash(i, 1) % 9999) AS b, 'k' || hash(i, 2) % 9 AS c FROM range(${rows}) t(i)`;
const shardwood = (...args) => cli(args, { env: process.env });

describe('on LocalStack', () => {
  const { cloud, close } = useLocalStack({ jobs: JOBS, maxConcurrency: 3, maxInputBytes: 200e6 });
  afterAll(close);

  async function download(results) {
    const folder = fresh();
    for (const name of await cloud.names(results)) write(`${folder}/${name}`, await cloud.s3.get(`${results}/${name}`));
    return folder;
  }

  /** The run's rows, alerts and model are those of the command on this machine. */
  async function expectAsLaptop(run, pipeline, input, ...flags) {
    expect(run.status).toBe('succeeded');
    const [theirs, ours] = [await download(run.results), fresh()];
    expect(shardwood(pipeline, input, '--out', ours, ...flags).stderr).toBe('');
    for (const name of ['rows/*.parquet', 'alerts.parquet']) {
      const digest = (folder) =>
        sql(
          `SELECT count(*) AS rows, md5(string_agg(t::VARCHAR, '' ORDER BY filename, file_row_number)) AS digest FROM read_parquet('${folder}/${name}') t`,
        );
      expect(await digest(theirs)).toEqual(await digest(ours));
    }
    expect(readdirSync(theirs)).toEqual(readdirSync(ours));
    expect(summaryOf(theirs).model).toEqual(summaryOf(ours).model);
    return summaryOf(theirs);
  }

  const entered = async (run, type) =>
    (await cloud.history(run.execution))
      .filter((event) => event.type === type)
      .map((event) => event.stateEnteredEventDetails.name);
  const bytesReadOf = (job) =>
    cloud
      .calls()
      .filter(({ method, path }) => method === 'GET' && path.includes(`/inbox/${job}/`))
      .map(({ range }) => range.match(/\d+/g))
      .reduce((total, [first, last]) => total + (last - first + 1), 0);
  const eventOf = async (run) => (await cloud.sfn.describeExecution({ executionArn: run.execution })).input;
  const deliver = (input) => cloud.sfn.startExecution({ stateMachineArn: cloud.stateMachineArn, input });
  const logs = (operation, body) =>
    cloud.call('logs', '/', {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'x-amz-target': `Logs_20140328.${operation}`, 'content-type': 'application/x-amz-json-1.1' },
    });

  test('a job that follows another fails clearly until that has a model', async () => {
    const { results } = await cloud.drop('later/early.csv', payments);
    expect((await cloud.json(`${results}/error.json`)).message).toMatch(/"detect" has not made a model yet/);
  });

  test('a small CSV takes one function call, and moves the pointers', async () => {
    const run = await cloud.drop('detect/payments.csv', payments);
    const { cost } = await expectAsLaptop(run, 'detect', payments);
    expect(await entered(run, 'TaskStateEntered')).toEqual(['Start', 'Announce the result']);
    expect(cost).toMatchObject({ invocations: 1, transitions: 5 });
    expect(cost.dollars).toBeCloseTo(
      cost.gbSeconds * 0.0000166667 + 5 * 0.000025 + cost.writes * 5e-6 + cost.reads * 4e-7,
      5,
    );
    expect(await cloud.json(`${cloud.root}/results/detect/payments.csv/latest.json`)).toMatchObject({
      results: run.results,
    });
    expect(await cloud.text(`${cloud.root}/tables/detect/drop=payments.csv/symlink.txt`)).toBe(
      `${run.results}/rows/part-00000.parquet\n`,
    );
    const history = await cloud.history(run.execution);
    const { Entries } = JSON.parse(
      history.findLast(({ type }) => type === 'TaskScheduled').taskScheduledEventDetails.parameters,
    );
    expect(Entries).toMatchObject([
      { Source: 'shardwood', DetailType: 'Run Succeeded', Detail: { job: 'detect', results: run.results, rows: 3000 } },
    ]);
  });

  test('predict jobs use the latest model, or a pinned one', async () => {
    const { model } = await cloud.json(`${cloud.root}/models/detect/latest.json`);
    await cloud.s3.put(`${cloud.root}/models/pinned.shardwood`, await cloud.s3.get(model));
    const today = file('today.csv', toCsv(transactions(500, { seed: 3 })));
    for (const job of ['later', 'pinned'])
      await expectAsLaptop(await cloud.drop(`${job}/today.csv`, today), 'predict', today, '--model', model);
  });

  test('a key with a space, a plus, a percent sign and an accent', async () => {
    const name = 'café a+b 100%25.csv';
    const input = file(name, readFileSync(payments));
    const run = await cloud.drop(`detect/${name}`, input);
    expect(run.name).toBe(name);
    await expectAsLaptop(run, 'detect', input);
  });

  test('a task reads only its row groups and columns of one large Parquet object', async () => {
    const input = await parquet(
      `SELECT *, md5(i::VARCHAR) || md5(a::VARCHAR) || md5(b::VARCHAR) AS filler FROM (${numbers(163_840)})`,
      fresh('groups.parquet'),
      ', ROW_GROUP_SIZE 20480',
    );
    const run = await cloud.drop('narrow/groups.parquet', input);
    const { shards } = await expectAsLaptop(run, 'detect', input, '--keep', 'none', '--ignore', 'filler');
    expect(shards).toBe(8);
    // Two passes over the columns that are used.
    expect(bytesReadOf('narrow')).toBeLessThan(0.6 * statSync(input).size);
  });

  test('tasks share calls, and the slices of a row group share one fetch of it', async () => {
    const input = await parquet(
      `SELECT *, md5(i::VARCHAR) AS filler FROM (${numbers(98_304)})`,
      fresh('sliced.parquet'),
      ', ROW_GROUP_SIZE 16384',
    );
    const run = await cloud.drop('sliced/sliced.parquet', input);
    const { shards, stages, cost } = await expectAsLaptop(run, 'detect', input);
    expect(shards).toBe(24);
    expect(cost.invocations).toBeLessThan(stages.reduce((total, { tasks }) => total + tasks, 0) - 24);
    expect(bytesReadOf('sliced')).toBeLessThan(2.2 * statSync(input).size);
  });

  describe('a folder of 200 files', () => {
    const folder = fresh('spark');
    const close = () => cloud.s3.put(`${cloud.root}/inbox/budget/2026/spark/_SUCCESS`, '');
    let first;

    test('starts one run when it is closed, which fans out every stage', async () => {
      await sql(
        `COPY (SELECT *, i // 70 AS part FROM (${numbers(14_000)})) TO '${folder}' (FORMAT parquet, PARTITION_BY part)`,
      );
      const runs = await cloud.runsOf(async () => {
        for (const name of readdirSync(folder, { recursive: true }).filter((path) => path.endsWith('.parquet'))) {
          await cloud.upload(`${cloud.root}/inbox/budget/2026/spark/${name}`, `${folder}/${name}`);
        }
        await close();
      });
      expect(runs).toHaveLength(1);
      [first] = runs;
      expect(await expectAsLaptop(first, 'detect', folder, '--top', 30)).toMatchObject({
        files: 200,
        shards: 200,
        flagged: 30,
      });
      expect(await entered(first, 'MapStateEntered')).toEqual(
        PIPELINES.detect.filter((stage) => stage.map).map(({ name }) => name),
      );
      expect((await cloud.text(`${cloud.root}/tables/budget/drop=2026%2Fspark/symlink.txt`)).split('\n')).toHaveLength(
        201,
      );
    });

    test('passes only small payloads between states', async () => {
      const inputs = (await cloud.history(first.execution)).flatMap(
        (event) => event.stateEnteredEventDetails?.input ?? [],
      );
      expect(Math.max(...inputs.map((input) => input.length))).toBeLessThan(2000);
    });

    test('makes no second run for a repeated event, but a new one when it is dropped again', async () => {
      const [repeated] = await cloud.runsOf(async () => deliver(await eventOf(first)));
      expect(repeated).toMatchObject({ status: 'ignored', reason: expect.stringMatching(/Another execution/) });
      await cloud.s3.remove(
        (await cloud.s3.list(`${cloud.root}/inbox/budget/2026/spark`)).slice(4).map(({ location }) => location),
      );
      const [again] = await cloud.runsOf(close);
      expect([again.status, again.rows, again.results === first.results]).toEqual(['succeeded', 210, false]);
      expect(await cloud.json(`${cloud.root}/results/budget/2026/spark/latest.json`)).toMatchObject({
        results: again.results,
      });
    });

    test('keeps its pointer when an older run ends later', async () => {
      const latest = await cloud.json(`${cloud.root}/results/budget/2026/spark/latest.json`);
      const event = JSON.parse(await eventOf(first));
      const [older] = await cloud.runsOf(() =>
        deliver(JSON.stringify({ ...event, detail: { ...event.detail, 'request-id': 'older' } })),
      );
      expect(older.status).toBe('succeeded');
      expect(await cloud.json(`${cloud.root}/results/budget/2026/spark/latest.json`)).toEqual(latest);
      expect(await cloud.text(`${cloud.root}/tables/budget/drop=2026%2Fspark/symlink.txt`)).toContain(latest.results);
    });
  });

  test("a train job fans out to the laptop's model, and a predict job then uses it", async () => {
    const run = await cloud.drop('learn/payments.csv', payments);
    const { stages } = await expectAsLaptop(
      run,
      'train',
      payments,
      '--label',
      'category',
      '--trees',
      40,
      '--reduction',
      'select',
    );
    const fannedOut = await entered(run, 'MapStateEntered');
    expect(fannedOut).toEqual(stages.filter(({ tasks }) => tasks > 0).map(({ name }) => name));
    expect(fannedOut).toEqual(expect.arrayContaining(['gain', 'grow', 'tally']));
    const today = file('today.csv', toCsv(transactions(500, { seed: 3 })));
    await expectAsLaptop(
      await cloud.drop('sort/today.csv', today),
      'predict',
      today,
      '--model',
      `${run.results}/model.shardwood`,
    );
  });

  test('a stream job learns each drop once, in the order that they win, as the laptop does', async () => {
    const parts = Object.fromEntries(
      [1, 2, 3].map((seed) => [`${seed}.csv`, file(`${seed}.csv`, toCsv(transactions(2500, { seed })))]),
    );
    const dropAll = (names) =>
      cloud.runsOf(
        () => Promise.all(names.map((name) => cloud.upload(`${cloud.root}/inbox/sensor/${name}`, parts[name]))),
        names.length,
      );
    const runs = [...(await dropAll(['1.csv'])), ...(await dropAll(['2.csv', '3.csv']))];
    const learned = await cloud.json(`${cloud.root}/models/sensor/latest.json`);
    const state = fresh('state');
    let previousFile = null;
    expect(learned.runs).toHaveLength(3);
    for (const { id } of learned.runs) {
      const run = runs.find(({ results }) => results.endsWith(id));
      expect((await expectAsLaptop(run, 'stream', parts[run.name], '--state', state)).stream.previousFile).toBe(
        previousFile,
      );
      previousFile = run.name;
    }
    // A lost claim stands for an execution that failed after its state had won.
    await cloud.s3.remove([`${cloud.root}/work/claims/${learned.runs[0].id}`, `${runs[0].results}/_SUCCESS`]);
    const [retried] = await cloud.runsOf(async () => deliver(await eventOf(runs[0])));
    await expectAsLaptop(retried, 'stream', parts['1.csv']);
    expect(await cloud.json(`${cloud.root}/models/sensor/latest.json`)).toEqual(learned);
  });

  test('results trigger nothing', async () => {
    const before = await cloud.executions();
    for (const key of ['results/detect/a.csv/run/_SUCCESS', 'work/a.csv', 'models/a.csv', 'tables/a.csv'])
      await cloud.s3.put(`${cloud.root}/${key}`, 'a,b');
    await sleep(2000);
    expect(await cloud.executions()).toEqual(before);
    const keys = await Promise.all(
      before.map(async (execution) => JSON.parse(await eventOf({ execution })).detail.object.key),
    );
    expect(keys.filter((key) => !key.startsWith('inbox/'))).toEqual([]);
  });

  test('a task that is killed is retried, with the same result', async () => {
    write(`${cloud.server.folder}/kill-once`, 'PUT .*/rows/part-00001');
    const run = await cloud.drop('sharded/payments.csv', payments);
    expect(
      cloud
        .calls()
        .filter(({ method, path }) => method === 'PUT' && path.includes(`${run.results.slice(-16)}/rows/part-00001`)),
    ).toHaveLength(2);
    await expectAsLaptop(run, 'detect', payments);
  });

  test('a task that is throttled waits, with the same result', async () => {
    const { Functions } = await cloud.call('lambda', '/2015-03-31/functions');
    const concurrency = `/2017-10-31/functions/${Functions.find(({ Handler }) => Handler === 'handlers.worker').FunctionName}/concurrency`;
    await cloud.call('lambda', concurrency, { method: 'PUT', body: '{"ReservedConcurrentExecutions":0}' });
    const running = cloud.drop('sharded/payments.csv', payments);
    const tasks = () => cloud.calls().filter(({ handler }) => handler === 'worker').length;
    const before = tasks();
    // Longer than the retries for other faults can last.
    await sleep(17_000);
    const during = tasks();
    await cloud.call('lambda', concurrency, { method: 'DELETE' });
    expect(during).toBe(before);
    await expectAsLaptop(await running, 'detect', payments);
  });

  test('a task that keeps failing fails the run, and the event can then be delivered again', async () => {
    const switchFile = write(`${cloud.server.folder}/kill-always`, 'PUT .*/rows/part-00002');
    const run = await cloud.drop('sharded/doomed.csv', payments);
    rmSync(switchFile);
    expect(run).toMatchObject({ status: 'failed', error: 'TaskFailed' });
    expect(await cloud.json(`${run.results}/error.json`)).toMatchObject({
      error: 'TaskFailed',
      stage: 'score',
      execution: run.execution,
    });
    expect(await cloud.names(run.results)).not.toContain('_SUCCESS');
    expect(await cloud.s3.stat(`${cloud.root}/results/sharded/doomed.csv/latest.json`)).toBeUndefined();
    const [second] = await cloud.runsOf(async () => deliver(await eventOf(run)));
    expect(second).toMatchObject({ status: 'succeeded', results: `${run.results}-2` });
  });

  test.each(['detect', 'sharded'])(
    'in the job %s, a corrupt file fails at once with its name, and works once it is fixed',
    async (job) => {
      const good = await parquet(numbers(2000), fresh('orders.parquet'));
      const before = cloud.calls().length;
      const run = await cloud.drop(
        `${job}/orders.parquet`,
        file('orders.parquet', readFileSync(good).subarray(0, 9000)),
      );
      expect(run).toMatchObject({ status: 'failed', error: 'InputError', name: 'orders.parquet' });
      expect(
        cloud
          .calls()
          .slice(before)
          .filter(({ method, path }) => method === 'GET' && path.includes('/inbox/')),
      ).toHaveLength(1);
      expect(await cloud.names(run.results)).toEqual(['error.json']);
      expect((await cloud.json(`${run.results}/error.json`)).message).toMatch(
        /^orders\.parquet is not a readable Parquet file/,
      );
      await expectAsLaptop(await cloud.drop(`${job}/orders.parquet`, good), 'detect', good);
    },
  );

  test("a row's value reaches error.json, but neither the logs nor the history", async () => {
    const run = await cloud.drop('detect/secret.csv', file('t.csv', `n\n${'1\n2\n'.repeat(200)}s3cr3t\n`));
    expect((await cloud.json(`${run.results}/error.json`)).message).toContain('s3cr3t');
    expect(JSON.stringify(await cloud.history(run.execution))).not.toContain('s3cr3t');
    const lines = await until(async () => {
      const { logGroups } = await logs('DescribeLogGroups', {});
      const pages = await Promise.all(logGroups.map(({ logGroupName }) => logs('FilterLogEvents', { logGroupName })));
      const all = pages.flatMap(({ events }) => events.map(({ message }) => message));
      return all.some((line) => line.includes('"A run failed"') && line.includes('secret.csv')) && all;
    });
    expect(lines.filter((line) => /s3cr3t|contactless/.test(line))).toEqual([]);
  });

  test.each([
    ['nobody/a.csv', 10, /There is no job "nobody"/],
    ['detect/huge.parquet', 201e6, /this deployment takes up to 0\.2 GB/],
  ])('%s is refused before any fan-out', async (key, size, message) => {
    const run = await cloud.drop(key, file('t', Buffer.alloc(size)));
    expect((await cloud.json(`${run.results}/error.json`)).message).toMatch(message);
    expect(await entered(run, 'MapStateEntered')).toEqual([]);
    await cloud.s3.remove([`${cloud.root}/inbox/${key}`]);
  });

  test("a task on a shard of the default size needs under half of its function's memory", async () => {
    const columns = Array.from({ length: 20 }, (_, n) => `ln(1 + hash(i, ${n}) % 99999989) AS x${n}`);
    const input = await parquet(
      `SELECT ${columns.join()} FROM range(819200) t(i)`,
      fresh('full.parquet'),
      ', ROW_GROUP_SIZE 409600',
    );
    const { shards, cost } = await expectAsLaptop(await cloud.drop('detect/full.parquet', input), 'detect', input);
    process.stderr.write(`Two default shards: ${JSON.stringify(cost)}\n`);
    expect(shards).toBe(2);
    expect(cost.peakMegabytes).toBeLessThan(3008 / 2);
    expect(cost.bytesRead).toBeLessThan(2.2 * statSync(input).size);
  });

  test('submit uploads, follows, prints and downloads, and status lists the run', () => {
    const out = fresh();
    const folder = write(`${fresh('two files')}/a.csv`, readFileSync(payments)).slice(0, -6);
    write(`${folder}/b.csv`, readFileSync(payments));
    expect(shardwood('submit', 'detect', folder, '--download', out).stdout).toMatch(/Flagged \d+ of 6,000 rows/);
    expect(readdirSync(out)).toEqual(expect.arrayContaining(['_SUCCESS', 'rows', 'summary.json']));
    expect(shardwood('status', 'detect', '--limit', 1).stdout).toMatch(
      /succeeded .*detect\/two files .*of 6000 flagged/,
    );
    rmSync(`${folder}/b.csv`);
    expect(shardwood('submit', 'detect', folder)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/b\.csv is left from an earlier drop/),
    });
    expect(shardwood('submit', 'detect', file('one.csv', 'a\n1\n'))).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/only one row/),
    });
  });

  test('the command reads and writes s3://', async () => {
    const [out, local] = [`${cloud.root}/results/by hand`, fresh()];
    const args = ['detect', `${cloud.root}/inbox/detect/pay*.csv`, '--out', out];
    expect(shardwood(...args, '--shard-rows', 1000).stderr).toBe('');
    expect(shardwood(...args).stderr).toMatch(/--overwrite/);
    expect(shardwood(...args, '--overwrite').stderr).toBe('');
    expect((await cloud.names(out)).filter((name) => name.startsWith('rows/'))).toEqual(['rows/part-00000.parquet']);
    expect(shardwood('predict', payments, '--model', `${out}/model.shardwood`, '--out', local).stderr).toBe('');
    expect(await sql(`FROM '${await download(out)}/rows/*.parquet'`)).toEqual(
      await sql(`FROM '${local}/rows/*.parquet'`),
    );
  });

  test('a read is pinned to the version that was listed, and a listing has every page', async () => {
    const location = `${cloud.root}/work/pinned`;
    await cloud.s3.put(location, 'old');
    const listed = await cloud.s3.stat(location);
    await cloud.s3.put(location, 'new');
    await expect(cloud.s3.fetch(listed, fresh())).rejects.toThrow(/changed or removed during the run/);
    expect(new Set(await cloud.names(`${cloud.root}/work`)).size).toBeGreaterThan(1000);
  });

  test('the template passes cfn-lint', () => {
    const template = `${cloud.server.folder}/cdk.out/Shardwood.template.json`;
    expect(
      execFileSync(`${installLocalStack()}/cfn-lint`, ['--non-zero-exit-code', 'none', template], {
        encoding: 'utf8',
        env: process.env,
      }).trim(),
    ).toBe('');
  });

  test("each function's role allows every call that it made", () => {
    const spell = (value) =>
      typeof value === 'string'
        ? value
        : (value['Fn::Join']?.[1].map(spell).join('') ?? (/Bucket/.test(value['Fn::GetAtt']?.[0]) ? 'bucket' : ''));
    const resources = Object.values(cloud.template.Resources);
    const grantsOf = (handler) => {
      const [role] = resources.find(({ Properties }) => Properties?.Handler === `handlers.${handler}`).Properties.Role[
        'Fn::GetAtt'
      ];
      const policies = resources.filter(
        ({ Type, Properties }) => Type === 'AWS::IAM::Policy' && Properties.Roles[0].Ref === role,
      );
      return policies
        .flatMap(({ Properties }) => Properties.PolicyDocument.Statement)
        .flatMap(({ Action, Resource }) =>
          [Action].flat().flatMap((action) => [Resource].flat().map((on) => [action, spell(on)])),
        );
    };
    const grants = { coordinator: grantsOf('coordinator'), worker: grantsOf('worker') };
    const needs = ({ method, path, target }) => {
      if (target) return [`states:${target.split('.')[1]}`, 'arn::states:::execution::'];
      const [object, query = ''] = path.replace(`/${cloud.bucket}`, 'bucket').split('?');
      if (query.includes('list-type')) return ['s3:ListBucket', 'bucket'];
      const writes = method === 'PUT' || /uploads|uploadId/.test(query);
      return [
        method === 'GET' || method === 'HEAD'
          ? 's3:GetObject'
          : writes && method !== 'DELETE'
            ? 's3:PutObject'
            : `s3:${method}`,
        object,
      ];
    };
    const calls = cloud.calls();
    const denied = calls.filter((call) => {
      const [action, on] = needs(call);
      return !grants[call.handler].some(
        ([allowed, pattern]) =>
          allowed === action && (pattern.endsWith('*') ? on.startsWith(pattern.slice(0, -1)) : on === pattern),
      );
    });
    expect(denied).toEqual([]);
    expect(new Set(calls.map((call) => needs(call)[0]))).toEqual(
      new Set(['s3:GetObject', 's3:PutObject', 's3:ListBucket', 'states:DescribeExecution']),
    );
    expect(calls.some(({ path }) => path.includes('uploadId'))).toBe(true);
  });
});
