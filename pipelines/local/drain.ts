import { setImmediate } from 'node:timers/promises';
import { PIPELINES } from '../pipelines';
import { type Job, type Run, runTask, type Stage } from '../run';

/** A stage's tasks, which every thread takes from until none is left. */
export interface Share {
  job: Job;
  temp: string;
  threads: number;
  stage: string;
  tasks: number;
  /** In shared memory: the next task to take, and how many have ended. */
  counters: Int32Array;
}

export const NEXT = 0;
export const ENDED = 1;

/** The outputs of a stage of more tasks than this do not wait in memory. */
const FEW_TASKS = 8;

/** Leaves no task for anyone to take. The ones that nobody will run count as ended. */
export function abandon({ counters, tasks }: Share): void {
  Atomics.add(counters, ENDED, Math.max(0, tasks - Atomics.exchange(counters, NEXT, tasks)));
}

/** Runs tasks until none is left, and returns how many. Only the thread that will reduce them gives `afterTask`. */
export async function drain(run: Run, share: Share, afterTask?: () => Promise<void>): Promise<number> {
  const { counters, tasks } = share;
  const stage = PIPELINES[run.job.pipeline].find(({ name }) => name === share.stage) as Stage;
  for (let done = 0; ; done++) {
    const index = Atomics.add(counters, NEXT, 1);
    if (index >= tasks) return done;
    try {
      await runTask(run, stage, index);
      if (!afterTask || tasks > FEW_TASKS) await run.flush();
    } catch (error) {
      abandon(share);
      throw error;
    } finally {
      Atomics.add(counters, ENDED, 1);
    }
    // Signals and messages get their turn.
    await setImmediate();
    await afterTask?.();
  }
}
