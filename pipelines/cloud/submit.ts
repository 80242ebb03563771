/** Drops a local table in a deployment's bucket, and follows the run that it starts. */
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, quoted } from '../../data/errors';
import { mapLimited } from '../../data/parallel';
import { s3Store, upload } from '../../data/store/s3';
import { isRemote } from '../../data/store/store';
import { absolute, baseName, type InputFile, listInputs } from '../../data/tables/inputs';
import type { Destination } from '../local/destination';
import type { Progress } from '../local/engine';
import type { Summary } from '../summary';
import { describeRun, listExecutions, type RunStatus, type Target } from './client';
import { parseKey, possibleKeys } from './drop';
import { PREFIXES } from './protocol';
import { readRecord } from './records';

type Report = (progress: Progress) => void;

const POLL_MILLISECONDS = 1000;
/** How long an event may take to start its execution. */
const START_SECONDS = 180;
const RECENT = 100;

async function uploadFolder(folder: string, files: InputFile[], report: Report): Promise<void> {
  const locations = new Set([`${folder}/_SUCCESS`, ...files.map(({ name }) => `${folder}/${name}`)]);
  const stale = (await s3Store.list(folder)).find(({ location }) => !locations.has(location));
  if (stale)
    throw new InputError(
      `${stale.location} is left from an earlier drop, and would be read too. Delete it, or give this drop another --name.`,
    );
  let done = 0;
  await mapLimited(files, 4, async ({ name, location }) => {
    await upload(`${folder}/${name}`, location);
    report({ stage: 'upload', done: ++done, total: files.length });
  });
  await s3Store.put(`${folder}/_SUCCESS`, '');
}

async function follow(target: Target, key: string, seen: Set<string>, report: Report): Promise<RunStatus> {
  for (const deadline = Date.now() + 1000 * START_SECONDS; Date.now() < deadline; await sleep(POLL_MILLISECONDS / 2)) {
    for (const execution of (await listExecutions(target, RECENT)).filter((arn) => !seen.has(arn))) {
      seen.add(execution);
      let run = await describeRun(execution);
      if (!possibleKeys(run.key).includes(key)) continue;
      for (; run.progress; run = await describeRun(execution)) {
        report(run.progress);
        await sleep(POLL_MILLISECONDS);
      }
      if (run.status !== 'ignored') return run;
    }
  }
  throw new InputError(
    `s3://${target.bucket}/${key} was uploaded, but started no run within ${START_SECONDS} seconds. Check that the bucket sends its events to EventBridge.`,
  );
}

/** Uploads a file, a folder or the matches of a glob, and resolves with the run's summary and its folder. */
export async function submit(
  target: Target,
  job: string,
  path: string,
  given: string | undefined,
  report: Report,
): Promise<{ summary: Summary; results: string }> {
  if (isRemote(path))
    throw new InputError(
      `submit uploads local files. To start a run on ${path}, copy it to s3://${target.bucket}/${PREFIXES.inbox}${job}/.`,
    );
  const input = absolute(path);
  const { files } = await listInputs([input]);
  const single = files[0].location === input;
  const name = given ?? baseName(input.replace(/\/[^/]*[*?].*/, single ? '$&' : ''));
  const key = `${PREFIXES.inbox}${job}/${name}${single ? '' : '/_SUCCESS'}`;
  const drop = parseKey(target.bucket, key);
  if (drop?.job !== job)
    throw new InputError(
      `A drop named ${quoted(name)} in the job ${quoted(job)} would start no run. Give it a --name that has no slash, and does not start with . or _.`,
    );
  const earlier = new Set(await listExecutions(target, RECENT));
  const megabytes = (bytes: number): number => Math.ceil(bytes / 1e6);
  if (single)
    await upload(drop.input, input, (sent) =>
      report({ stage: 'upload MB', done: megabytes(sent), total: megabytes(files[0].size) }),
    );
  else await uploadFolder(drop.input, files, report);
  const { status, results, error, execution } = await follow(target, key, earlier, report);
  if (status === 'succeeded' && results)
    return { summary: (await readRecord<Summary>(`${results}/summary.json`)) as Summary, results };
  const message =
    (results && (await readRecord<Error>(`${results}/error.json`))?.message) ??
    `The execution ${execution} ended as ${status}.`;
  throw Object.assign(new Error(message), { name: error === 'InputError' ? error : 'RunFailed' });
}

export async function download(results: string, destination: Destination): Promise<void> {
  await mapLimited(await s3Store.list(results), 4, async (file) => {
    const path = destination.result + file.location.slice(results.length);
    if (baseName(path) === '_SUCCESS') return;
    mkdirSync(dirname(path), { recursive: true });
    await s3Store.fetch(file, path);
  });
  await destination.commit();
}
