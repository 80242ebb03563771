/** One batch of the tasks of a stage that Step Functions fans out. */
import { range } from '../../algorithms/arrays';
import { s3Store } from '../../data/store/s3';
import { baseName } from '../../data/tables/inputs';
import { PIPELINES } from '../pipelines';
import { runTask } from '../run';
import { TRANSITIONS } from './batches';
import { checkDeadline, openRun } from './context';
import { log, recordingFailure } from './failures';
import type { TaskRequest, Usage } from './protocol';
import { addUsage, meter, NO_USAGE, parseReceipt, receiptName } from './usage';

export async function runCloudTask({ work, stage: position, batch }: TaskRequest): Promise<void> {
  const used = meter();
  const run = await openRun(work);
  const stage = PIPELINES[run.job.pipeline][position];
  const place = { stage: stage.name, task: batch.start };
  await recordingFailure(
    work,
    () => place,
    async () => {
      for (let index = batch.start; index < batch.end; index++) {
        place.task = index;
        checkDeadline(run);
        await runTask(run, stage, index);
      }
      await run.flush();
      const usage = addUsage(used(), { writes: 1, transitions: TRANSITIONS.call });
      await s3Store.put(`${work}/receipts/${stage.name}/${receiptName(batch, usage)}`, '');
      log('INFO', 'A batch of tasks ended', { work, stage: stage.name, ...batch, ...usage });
    },
  );
}

/** The tasks of a stage that have ended well, and what they used. */
export async function readReceipts(work: string, stage: string): Promise<{ finished: Set<number>; usage: Usage }> {
  const receipts = (await s3Store.list(`${work}/receipts/${stage}`)).map(({ location }) =>
    parseReceipt(baseName(location)),
  );
  return {
    finished: new Set(receipts.flatMap(({ start, end }) => Array.from(range(end - start), (i) => start + i))),
    usage: receipts.reduce((total, { usage }) => addUsage(total, usage), NO_USAGE),
  };
}
