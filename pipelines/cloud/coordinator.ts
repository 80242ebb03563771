/** The steps of an execution that are not fanned out: its start, each advance, and the report of a failure. */
import { InputError, quoted, quotedList } from '../../data/errors';
import { s3Store } from '../../data/store/s3';
import { isRemote } from '../../data/store/store';
import { type Settings, settingsFor } from '../options';
import { errorReport } from '../summary';
import { type Claimed, claim } from './claim';
import { type CloudJob, createRun, openRun } from './context';
import { type Drop, dropOrder, findDrop, runId } from './drop';
import { advance, firstState } from './engine';
import { findFailure, log, recordingFailure } from './failures';
import { stateFor } from './learning';
import { latestModel } from './pointers';
import { type CoordinatorRequest, type Deployment, ENDINGS, type Execution, type Outcome, type Step } from './protocol';
import { readReceipts } from './task';
import { meter } from './usage';

/** A function converts a file within its 10 GB of /tmp, which may have to hold it twice, and as Parquet. */
const CONVERTED_BYTES = { text: 3e9, gzip: 0.5e9, parquet: 4e9 };

async function jobFor(
  drop: Drop,
  claimed: Claimed,
  execution: Execution,
  { jobs, maxConcurrency, maxInputBytes, timeoutSeconds }: Deployment,
): Promise<CloudJob> {
  if (!Object.hasOwn(jobs, drop.job))
    throw new InputError(`There is no job ${quoted(drop.job)}. The jobs are ${quotedList(Object.keys(jobs), 50)}.`);
  const { pipeline, options, follows } = jobs[drop.job];
  const settings: Settings = settingsFor(
    pipeline,
    follows ? { ...options, model: await latestModel(drop.root, follows) } : options,
  );
  if (settings.model && !isRemote(settings.model)) settings.model = `${drop.root}/${settings.model}`;
  if (pipeline === 'stream') settings.state = await stateFor(drop, claimed.id);
  const started = Date.parse(execution.started);
  const caps = { inputBytes: maxInputBytes, convertedBytes: CONVERTED_BYTES };
  return {
    pipeline,
    settings,
    inputs: [drop.input],
    ...claimed,
    caps,
    drop,
    order: dropOrder(execution),
    concurrency: maxConcurrency,
    started,
    deadline: started + 1000 * timeoutSeconds,
  };
}

function ignored(reason: string): Step {
  log('INFO', 'An event was ignored', { reason });
  return { next: ENDINGS.ignored, outcome: { reason } };
}

async function start(execution: Execution, deployment: Deployment): Promise<Step> {
  const used = meter();
  const drop = await findDrop(execution.event);
  if (!drop) return ignored('The object starts no run, or has since been replaced.');
  const claimed = await claim(drop, runId(drop, execution.event, deployment), execution.id);
  if (!claimed) return ignored('Another execution has this run.');
  log('INFO', 'A run started', { work: claimed.work, job: drop.job, name: drop.name });
  const run = await recordingFailure(
    claimed.work,
    () => ({ stage: 'start' }),
    async () => createRun(await jobFor(drop, claimed, execution, deployment)),
  );
  return advance(run, firstState(claimed.work), used);
}

/** The run that a failed execution was working on, if it got that far. */
async function failedRun({
  execution,
  deployment,
  state,
}: CoordinatorRequest & { action: 'fail' }): Promise<(Claimed & { drop: Drop }) | undefined> {
  if (state.work) return (await openRun(state.work)).job;
  const drop = await findDrop(execution.event);
  const claimed = drop && (await claim(drop, runId(drop, execution.event, deployment), execution.id));
  return drop && claimed && { ...claimed, drop };
}

async function fail(request: CoordinatorRequest & { action: 'fail' }): Promise<Outcome> {
  const { next: stage, failure } = request.state;
  const failed = await failedRun(request);
  if (!failed) return { error: failure.Error };
  const { work, out, drop } = failed;
  const recorded = await findFailure(work, stage, stage ? (await readReceipts(work, stage)).finished : new Set());
  const { name, message, ...place } = recorded ?? {
    name: 'TaskFailed',
    message: `A function ended without an error of its own (${failure.Error}). It may have run out of memory or time: raise memoryMb, or lower shardRows.`,
    stage,
  };
  if (!(await s3Store.stat(`${out}/_SUCCESS`))) {
    await s3Store.put(
      `${out}/error.json`,
      errorReport({ name, message }, { ...place, execution: request.execution.id }),
    );
  }
  const outcome = { job: drop.job, name: drop.name, results: out, error: name };
  log('ERROR', 'A run failed', { work, ...outcome });
  return outcome;
}

export async function coordinate(request: CoordinatorRequest): Promise<Step | { outcome: Outcome }> {
  if (request.action === 'start') return start(request.execution, request.deployment);
  if (request.action === 'fail') return { outcome: await fail(request) };
  const used = meter();
  return advance(await openRun(request.state.work), request.state, used);
}
