/** One task of a stage that Step Functions fans out. */
import { s3Store } from '../../data/store/s3';
import { baseName } from '../../data/tables/inputs';
import { PIPELINES } from '../pipelines';
import { runTask } from '../run';
import { checkDeadline, openRun } from './context';
import { log, recordingFailure } from './failures';
import type { TaskRequest, Usage } from './protocol';
import { addUsage, meter, NO_USAGE, parseReceipt, receiptName } from './usage';

/** A child execution's start, its one state, and its end. */
const TRANSITIONS_A_TASK = 3;

export async function runCloudTask({ work, stage: position, index }: TaskRequest): Promise<void> {
  const used = meter();
  const run = await openRun(work);
  const stage = PIPELINES[run.job.pipeline][position];
  const place = { stage: stage.name, task: index };
  await recordingFailure(
    work,
    () => place,
    async () => {
      checkDeadline(run);
      await runTask(run, stage, index);
      await run.flush();
      const usage = addUsage(used(), { writes: 1, transitions: TRANSITIONS_A_TASK });
      await s3Store.put(`${work}/receipts/${stage.name}/${receiptName(index, usage)}`, '');
      log('INFO', 'A task ended', { work, ...place, ...usage });
    },
  );
}

/** The tasks of a stage that have ended well, and what they used. */
export async function readReceipts(work: string, stage: string): Promise<{ finished: Set<number>; usage: Usage }> {
  const receipts = (await s3Store.list(`${work}/receipts/${stage}`)).map(({ location }) =>
    parseReceipt(baseName(location)),
  );
  return {
    finished: new Set(receipts.map(({ index }) => index)),
    usage: receipts.reduce((total, { usage }) => addUsage(total, usage), NO_USAGE),
  };
}
