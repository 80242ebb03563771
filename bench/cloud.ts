/**
 * `npm run bench:cloud -- [project] [run]`: measures what a shard takes in a handler and projects from that, and runs
 * 20,000,000 rows through the deployed stack on LocalStack.
 */
import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from '../algorithms/arrays';
import { database } from '../data/duckdb/database';
import { copyToParquet, literal, readParquet } from '../data/duckdb/sql';
import { counted } from '../data/errors';
import { type Profile, project, type Work } from '../pipelines/projection';
import type { Summary } from '../pipelines/summary';
import { deploy } from '../tools/localstack';
import { figure, json, machine, printRow, shardwood, WORK } from './harness';
import { type Call, runHandlers, SERVER, startLocalStack } from './matrix/lambda';
import { generated } from './matrix/tables';

const GROUP_ROWS = 100_352;
const ROWS = 20_000_000;

/** The 20 numbers of the narrow table, in row groups of a usual size. */
async function regrouped(rows: number): Promise<string> {
  const path = `${WORK}/tables/grouped-${rows}.parquet`;
  const select = `SELECT COLUMNS('^x') FROM ${readParquet([generated('narrow', ROWS).whole()])} LIMIT ${rows}`;
  if (!existsSync(path)) await (await database()).run(copyToParquet(select, path, GROUP_ROWS));
  return path;
}

function workOf(calls: Call[], tasks: number): Work {
  const mean = (key: keyof Work): number => Number((sum(calls.map((call) => call[key])) / tasks).toPrecision(3));
  return { cpuSeconds: mean('cpuSeconds'), reads: mean('reads'), writes: mean('writes') };
}

async function printProjections(): Promise<void> {
  const input = await regrouped(64 * GROUP_ROWS);
  const { summary, calls } = await runHandlers(input, { pipeline: 'detect', options: {} });
  const { rows, shards, flagged } = summary;
  const bytes = statSync(input).size;
  const inStage = (name: string): Call[] => calls.filter(({ stage }) => stage === name);
  const [sample, score] = ['sample', 'score'].map((name) => workOf(inStage(name), shards));
  const profile: Profile = {
    shardBytes: Math.round(bytes / shards),
    sample,
    // Here a function still holds the shards that it sampled. Among hundreds, it would not.
    score: { ...score, reads: Math.max(sample.reads, score.reads) },
    rest: workOf(inStage('coordinator'), 1),
    flaggedShare: Number((flagged / rows).toPrecision(2)),
  };
  console.log(`From ${shards} shards: ${JSON.stringify(profile)}\n`);
  printRow(['input', 'shards', '`maxConcurrency`', '`memoryMb`', 'time', 'of which serial', 'cost']);
  printRow(Array(7).fill('---'));
  const sizes = { '1 GB': 1e9 / bytes, '100 GB': 100e9 / bytes, '1,000,000,000 rows': 1e9 / rows };
  for (const [name, times] of Object.entries(sizes)) {
    const size = {
      rows: times * rows,
      bytes: times * bytes,
      decodedBytes: times * bytes,
      shards: Math.ceil(times * shards),
    };
    for (const [concurrency, memoryMb] of [
      [8, 3008],
      [400, 3008],
      [400, 1769],
    ]) {
      const { seconds, serialSeconds, dollars } = project(size, { concurrency, memoryMb, profile });
      const settings = [size.shards, concurrency, memoryMb].map(counted);
      printRow([
        name,
        ...settings,
        `${Math.round(seconds)} s`,
        `${Math.round(serialSeconds)} s`,
        `$${dollars.toPrecision(2)}`,
      ]);
    }
  }
}

/** The same for two results only if every row has the same values in the same place. */
async function digestOf(folder: string): Promise<string> {
  const db = await database();
  const digests = [];
  for (const name of ['rows/*.parquet', 'alerts.parquet']) {
    const numbered = `SELECT *, row_number() OVER () FROM read_parquet(${literal(`${folder}/${name}`)})`;
    digests.push(await db.rows(`SELECT count(*) AS rows, sum(hash(t))::VARCHAR AS digest FROM (${numbered}) t`));
  }
  return JSON.stringify([digests, JSON.parse(readFileSync(`${folder}/summary.json`, 'utf8')).model]);
}

async function printRun(): Promise<void> {
  const input = await regrouped(ROWS);
  const { s3Store, upload } = await startLocalStack();
  const jobs = { large: { pipeline: 'detect', shardRows: GROUP_ROWS } };
  const root = `s3://${deploy(SERVER, { jobs, maxConcurrency: 2 }).BucketName}`;
  await upload(`${root}/inbox/large/${basename(input)}`, input);
  let ending: string | undefined;
  for (; !ending; await sleep(2000))
    ending = (await s3Store.list(`${root}/results`)).find(({ location }) =>
      /\/(_SUCCESS|error\.json)$/.test(location),
    )?.location;
  const [theirs, ours] = [`${WORK}/cloud-result`, `${WORK}/laptop-result`];
  for (const file of await s3Store.list(dirname(ending))) {
    const path = theirs + file.location.slice(dirname(ending).length);
    mkdirSync(dirname(path), { recursive: true });
    await s3Store.fetch(file, path);
  }
  const { rows, shards, seconds, cost }: Summary = JSON.parse(readFileSync(`${theirs}/summary.json`, 'utf8'));
  json(shardwood('detect', input, '--out', ours, '--overwrite', '--quiet'));
  const matches = (await digestOf(theirs)) === (await digestOf(ours));
  for (const folder of [theirs, ours]) rmSync(folder, { recursive: true });
  console.log(
    `\n${counted(rows)} rows in ${shards} shards took ${figure(seconds)} s on LocalStack: ${JSON.stringify(cost)}`,
  );
  console.log(`It read ${figure(Number(cost?.bytesRead) / statSync(input).size)}× the input's bytes.`);
  console.log(matches ? 'Its rows, alerts and model match the laptop.' : 'It DIFFERS from the laptop.');
  process.exitCode = Number(!matches);
}

async function main(): Promise<void> {
  console.log(`On ${machine()}\n`);
  const parts = process.argv.slice(2);
  for (const [name, part] of Object.entries({ project: printProjections, run: printRun }))
    if (parts.length === 0 || parts.includes(name)) await part();
}

main();
