/** Takes a run from one fan-out to the next: it reduces the stage that ended, and goes on until a stage has tasks. */
import { range } from '../../algorithms/arrays';
import { counted } from '../../data/errors';
import { parseS3, s3Store } from '../../data/store/s3';
import { costOf } from '../cost';
import { PIPELINES } from '../pipelines';
import { countTasks, runReduce, runTask, type Stage } from '../run';
import { LISTING, TABLE } from '../stages/plan';
import { type Summary, writeSummary } from '../summary';
import { planBatches, SMALL_INPUT_BYTES, TRANSITIONS } from './batches';
import { type CloudRun, checkDeadline, createRun } from './context';
import { log, recordingFailure } from './failures';
import { learn } from './learning';
import { movePointers } from './pointers';
import { AGAIN, ENDINGS, type RunState, type Step, type Usage } from './protocol';
import { readRecord } from './records';
import { readReceipts } from './task';
import { addUsage, NO_USAGE } from './usage';

/** A job this small runs in one call, for as long as that call has time. */
const SMALL = { files: 16, inputBytes: SMALL_INPUT_BYTES, decodedBytes: 64 << 20, milliseconds: 120_000 };

/** Whether the coordinator runs a stage's tasks itself. A job that sets `shardRows` fans out every stage. */
async function runsHere(run: CloudRun, { name, map }: Stage, tasks: number): Promise<boolean> {
  const { bytes, files } = await LISTING.load(run);
  if (run.job.settings.shardRows) return false;
  if (map?.light || tasks === 1) return true;
  if (bytes > SMALL.inputBytes || files > SMALL.files) return false;
  return name === 'read' || (await TABLE.load(run)).bytes <= SMALL.decodedBytes;
}

export function firstState(work: string): RunState {
  return {
    next: '',
    work,
    items: { bucket: '', key: '' },
    stage: 0,
    stageStarted: Date.now(),
    stages: [],
    usage: { ...NO_USAGE, transitions: TRANSITIONS.run },
  };
}

/** LocalStack's Map reports success even when tasks fail, so each one's receipt is checked. */
async function checkTasks(run: CloudRun, stage: string, tasks: number): Promise<Usage> {
  const { finished, usage } = await readReceipts(run.job.work, stage);
  if (finished.size === tasks) return addUsage(usage, { transitions: TRANSITIONS.stage });
  throw Object.assign(new Error(`${counted(tasks - finished.size)} of ${counted(tasks)} tasks failed`), {
    name: 'TaskFailed',
  });
}

async function finish(run: CloudRun, { stages, usage }: RunState, used: () => Usage): Promise<Step> {
  const { job } = run;
  // A retry of this call must not change a result that is already published.
  const published =
    (await s3Store.stat(`${job.out}/_SUCCESS`)) && (await readRecord<Summary>(`${job.out}/summary.json`));
  const seconds = (Date.now() - job.started) / 1000;
  const facts = { stages, seconds, cost: costOf(addUsage(usage, used()), process.arch) };
  const summary = published || (await writeSummary(run, facts));
  if (!published) await s3Store.put(`${job.out}/_SUCCESS`, '');
  await movePointers(job, summary);
  const outcome = {
    job: job.drop.job,
    name: job.drop.name,
    results: job.out,
    rows: summary.rows,
    flagged: summary.flagged,
  };
  log('INFO', 'A run ended', { work: job.work, ...outcome, seconds, ...summary.cost });
  return { next: ENDINGS.succeeded, outcome };
}

/** `before.next` names the stage whose tasks were just fanned out, if any. `used` measures this invocation. */
export function advance(run: CloudRun, before: RunState, used: () => Usage): Promise<Step> {
  const { job } = run;
  const stages = PIPELINES[job.pipeline];
  const state = { ...before, stages: [...before.stages] };
  const called = Date.now();
  const place = (): { stage: string } => ({ stage: stages[state.stage]?.name ?? 'finish' });
  return recordingFailure(job.work, place, async () => {
    if (await s3Store.stat(`${job.out}/_SUCCESS`)) return finish(run, state, used);
    for (; state.stage < stages.length; state.stage++) {
      checkDeadline(run);
      const stage = stages[state.stage];
      const tasks = await countTasks(run, stage);
      if (stage.name === before.next) {
        state.usage = addUsage(state.usage, await checkTasks(run, stage.name, tasks));
      } else if (tasks > 0 && Date.now() - called < SMALL.milliseconds && (await runsHere(run, stage, tasks))) {
        for (const index of range(tasks)) await runTask(run, stage, index);
      } else if (tasks > 0) {
        const items = run.locate(`items/${stage.name}.json`);
        const batches = planBatches(tasks, job.concurrency, stage.map?.isBrief?.(run) ?? false);
        await Promise.all([run.flush(), s3Store.put(items, JSON.stringify(batches))]);
        const { Bucket: bucket, Key: key } = parseS3(items);
        return { ...state, next: stage.name, items: { bucket, key }, usage: addUsage(state.usage, used()) };
      }
      await runReduce(run, stage);
      state.stages.push({ name: stage.name, tasks, seconds: (Date.now() - state.stageStarted) / 1000 });
      state.stageStarted = Date.now();
    }
    const again = job.pipeline === 'stream' && (await learn(job));
    if (!again) return finish(run, state, used);
    // It goes back through the state machine, so that each round has a whole call's time.
    await createRun(again);
    return { ...firstState(again.work), next: AGAIN, usage: addUsage(state.usage, used()) };
  });
}
