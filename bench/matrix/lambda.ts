/**
 * Times the Lambda handlers against LocalStack's S3, from cold starts. A loop stands in for Step Functions, whose
 * emulator would take most of the time, and gives each core one worker.
 */
import { type ChildProcess, fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { copyFunctionCode } from '../../infra/code';
import { AGAIN, type Execution, type JobConfig, type Outcome, type Step } from '../../pipelines/cloud/protocol';
import type { Work } from '../../pipelines/projection';
import type { Summary } from '../../pipelines/summary';
import { clientVariables, type Server, startProcess, stop } from '../../tools/localstack';
import { type Measured, WORK } from '../harness';
import { type Job, optionsOf } from './contenders';

export const SERVER: Server = { port: Number(process.env.LOCALSTACK_PORT ?? 4599), folder: `${WORK}/localstack` };
const CODE = `${WORK}/function`;
const BUCKET = 'bench';

/** The store makes its client as it loads, so that must come after the endpoint is set. */
type S3 = typeof import('../../data/store/s3');
let started: Promise<S3> | undefined;

export function startLocalStack(): Promise<S3> {
  started ??= (async () => {
    for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
    Object.assign(process.env, clientVariables(SERVER.port), {
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    });
    process.once('exit', () => stop(SERVER));
    await startProcess(SERVER);
    mkdirSync(CODE, { recursive: true });
    copyFunctionCode(process.arch, CODE);
    const [store, sdk] = await Promise.all([import('../../data/store/s3'), import('@aws-sdk/client-s3')]);
    await store.s3.send(new sdk.CreateBucketCommand({ Bucket: BUCKET }));
    return store;
  })();
  return started;
}

export interface Call extends Work {
  stage: string;
}

class Environment {
  private readonly temp = `${WORK}/function-${randomUUID()}`;
  private child?: ChildProcess;

  constructor(
    private readonly handler: 'coordinator' | 'worker',
    private readonly calls: Call[],
  ) {}

  async call<T>(request: object, stage: string = this.handler): Promise<T> {
    mkdirSync(this.temp, { recursive: true });
    this.child ??= fork(`${__dirname}/function.cjs`, [`${CODE}/handlers.js`], {
      execArgv: [],
      env: { ...process.env, TMPDIR: this.temp, AWS_LAMBDA_FUNCTION_MEMORY_SIZE: '3008' },
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    }).on('exit', (code) => code && this.child?.emit('error', new Error(`The ${this.handler} failed`)));
    this.child.send({ handler: this.handler, request });
    const [{ result, work }] = await once(this.child, 'message');
    this.calls.push({ stage, ...work });
    return result;
  }

  close(): void {
    this.child?.kill();
    rmSync(this.temp, { recursive: true, force: true });
  }
}

async function execute({ s3Store }: S3, key: string, job: JobConfig, calls: Call[]): Promise<Outcome> {
  const time = new Date().toISOString();
  const event = { time, detail: { bucket: { name: BUCKET }, object: { key, sequencer: randomUUID() } } };
  const execution: Execution = { id: randomUUID(), started: time, event };
  const deployment = {
    jobs: { [key.split('/')[1]]: job },
    maxConcurrency: availableParallelism(),
    maxInputBytes: 500e9,
    timeoutSeconds: 3600,
  };
  const coordinator = new Environment('coordinator', calls);
  const workers = Array.from({ length: availableParallelism() }, () => new Environment('worker', calls));
  try {
    let state = await coordinator.call<Step>({ action: 'start', execution, deployment });
    while (!('outcome' in state)) {
      const { work, stage, items, next } = state;
      const list = next === AGAIN ? '[]' : Buffer.from(await s3Store.get(`s3://${BUCKET}/${items.key}`)).toString();
      const waiting = (JSON.parse(list) as unknown[]).values();
      await Promise.all(
        workers.map(async (worker) => {
          for (const batch of waiting) await worker.call({ work, stage, batch }, next);
        }),
      );
      state = await coordinator.call<Step>({ action: 'advance', state });
    }
    return state.outcome;
  } finally {
    for (const own of [coordinator, ...workers]) own.close();
  }
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const begun = performance.now();
  await work();
  return (performance.now() - begun) / 1000;
}

async function emptyBucket({ s3Store }: S3): Promise<void> {
  await s3Store.remove((await s3Store.list(`s3://${BUCKET}`)).map(({ location }) => location));
}

/** Drops a file for a job, and times its run. */
export async function runHandlers(
  input: string,
  job: JobConfig,
): Promise<{ seconds: number; summary: Summary; calls: Call[] }> {
  const store = await startLocalStack();
  const key = `inbox/bench/${basename(input)}`;
  await store.upload(`s3://${BUCKET}/${key}`, input);
  const calls: Call[] = [];
  let outcome: Outcome = {};
  const seconds = await timed(async () => {
    outcome = await execute(store, key, job, calls);
  });
  const summary = JSON.parse(Buffer.from(await store.s3Store.get(`${outcome.results}/summary.json`)).toString());
  await emptyBucket(store);
  return { seconds, summary, calls };
}

export async function measureHandlers(job: Job): Promise<Measured> {
  const { upload } = await startLocalStack();
  const model = job.model && `s3://${BUCKET}/model.shardwood`;
  if (model) await upload(model, `${job.model}/model.shardwood`);
  const { seconds, summary } = await runHandlers(job.input, {
    pipeline: job.pipeline,
    options: optionsOf({ ...job, model }),
  });
  return { seconds, megabytes: summary.cost?.peakMegabytes, ending: 'done' };
}

/** What a peer would spend on getting these files from the same S3, and on putting its result there. */
export async function transferSeconds(inputs: string[], result?: string): Promise<number> {
  const store = await startLocalStack();
  const { s3Store, upload } = store;
  const locations = inputs.map((path) => `s3://${BUCKET}/${basename(path)}`);
  for (const [i, path] of inputs.entries()) await upload(locations[i], path);
  const seconds = await timed(async () => {
    for (const file of await s3Store.list(`s3://${BUCKET}`)) await s3Store.fetch(file, `${WORK}/download`);
    if (result) await upload(`s3://${BUCKET}/result`, result);
  });
  rmSync(`${WORK}/download`);
  await emptyBucket(store);
  return seconds;
}
