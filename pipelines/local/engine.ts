/** Runs a pipeline's stages on this machine: the main thread and some workers take each stage's tasks in turn. */
import { PIPELINES } from '../pipelines';
import { countTasks, type Run, runReduce, type Stage } from '../run';
import { LISTING, TABLE, THREAD_BYTES } from '../stages/plan';
import type { StageTime } from '../summary';
import { abandon, drain, ENDED, NEXT, type Share } from './drain';
import { Helper } from './helper';

export interface Progress {
  stage: string;
  /** The stage's tasks: how many have ended, and how many there are. */
  done: number;
  total: number;
}

export interface Watch {
  onProgress?(progress: Progress): void;
  signal?: AbortSignal;
}

/** A job that is too small for workers gets them all the same if a stage proves slow. */
const SLOW_MILLISECONDS = 150;

class Engine {
  private readonly helpers: Helper[] = [];

  constructor(
    private readonly run: Run,
    private readonly watch: Watch,
  ) {}

  async runStages(stages: Stage[]): Promise<StageTime[]> {
    const { run, watch } = this;
    const times: StageTime[] = [];
    for (const [index, stage] of stages.entries()) {
      watch.signal?.throwIfAborted();
      const started = performance.now();
      const tasks = await countTasks(run, stage);
      if (tasks) await this.map(stage, tasks);
      else watch.onProgress?.({ stage: stage.name, done: 0, total: 1 });
      // The workers can end while the last stage reduces.
      if (index === stages.length - 1) this.close();
      await runReduce(run, stage);
      if (stage.name === 'list' || stage.name === 'read') {
        const { bytes } = await (stage.name === 'list' ? LISTING : TABLE).load(run);
        this.hire(Math.floor(bytes / THREAD_BYTES[run.job.pipeline]));
      }
      times.push({ name: stage.name, tasks, seconds: Math.round(performance.now() - started) / 1000 });
    }
    return times;
  }

  async close(): Promise<void> {
    await Promise.all(this.helpers.map((helper) => helper.close()));
  }

  /** Makes sure of enough threads for this many tasks. */
  private hire(tasks: number): void {
    while (this.helpers.length < Math.min(this.run.threads, tasks) - 1) this.helpers.push(new Helper());
  }

  /** Ends when every task has, without waiting for a worker that is still starting. */
  private async map({ name: stage, map }: Stage, tasks: number): Promise<void> {
    const { run, watch } = this;
    const share: Share = {
      job: run.job,
      temp: run.temp,
      threads: run.threads,
      stage,
      tasks,
      counters: new Int32Array(new SharedArrayBuffer(8)),
    };
    const started = performance.now();
    const drains = new Set<Promise<void>>();
    const errors: unknown[] = [];
    let done = 0;
    const track = (work: Promise<number>): void => {
      const tracked: Promise<void> = work
        .catch((error) => errors.push(error) && 0)
        .then((count) => {
          done += count;
          drains.delete(tracked);
        });
      drains.add(tracked);
    };
    let helping = 0;
    const report = async (): Promise<void> => {
      if (watch.signal?.aborted) abandon(share);
      const left = tasks - Atomics.load(share.counters, NEXT);
      const isSlow = performance.now() - started > SLOW_MILLISECONDS;
      if (isSlow) this.hire(left);
      const wanted = isSlow || !map?.light ? Math.min(this.helpers.length, left - 1) : 0;
      if (helping < wanted) await run.flush();
      for (; helping < wanted; helping++) track(this.helpers[helping].drain(share));
      watch.onProgress?.({ stage, done: Math.min(tasks, Atomics.load(share.counters, ENDED)), total: tasks });
    };
    await report();
    track(drain(run, share, report));
    while (done < tasks && drains.size > 0) await Promise.race(drains);
    if (errors.length) throw errors[0];
    watch.signal?.throwIfAborted();
  }
}

export async function runStages(
  run: Run,
  watch: Watch = {},
  stages: Stage[] = PIPELINES[run.job.pipeline],
): Promise<StageTime[]> {
  const engine = new Engine(run, watch);
  try {
    return await engine.runStages(stages);
  } finally {
    await engine.close();
  }
}
