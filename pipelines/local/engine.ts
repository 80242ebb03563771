/** Runs a pipeline's stages on this machine: the main thread and some workers take each stage's tasks in turn. */
import type { Piscina } from 'piscina';
import { PIPELINES } from '../pipelines';
import { countTasks, type Run, runReduce } from '../run';
import { LISTING } from '../stages/plan';
import type { StageTime } from '../summary';
import { abandon, drain, ENDED, type Share } from './drain';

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

/** Workers take a while to start, so a job gets them only if its input is this large, or a stage proves slow. */
const LARGE_BYTES = 8 << 20;
const SLOW_MILLISECONDS = 150;

class Engine {
  private pool?: Piscina;

  constructor(
    private readonly run: Run,
    private readonly watch: Watch,
  ) {}

  async runStages(): Promise<StageTime[]> {
    const { run, watch } = this;
    const times: StageTime[] = [];
    for (const [index, stage] of PIPELINES[run.job.pipeline].entries()) {
      watch.signal?.throwIfAborted();
      const started = performance.now();
      const tasks = await countTasks(run, stage);
      if (tasks) await this.map(index, stage.name, tasks);
      else watch.onProgress?.({ stage: stage.name, done: 0, total: 1 });
      await runReduce(run, stage);
      if (index === 0 && (await LISTING.load(run)).bytes > LARGE_BYTES) this.startWorkers();
      times.push({ name: stage.name, tasks, seconds: Math.round(performance.now() - started) / 1000 });
    }
    return times;
  }

  async close(): Promise<void> {
    await this.pool?.destroy();
  }

  private startWorkers(): void {
    const workers = this.run.threads - 1;
    if (this.pool || workers === 0) return;
    const { Piscina } = require('piscina') as typeof import('piscina');
    this.pool = new Piscina({
      filename: require.resolve('#worker'),
      minThreads: workers,
      maxThreads: workers,
      atomics: 'disabled',
    });
  }

  /** Ends when every task has, without waiting for a worker that is still starting. */
  private async map(stage: number, name: string, tasks: number): Promise<void> {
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
      const tracked = work
        .then((count) => void (done += count))
        .catch((error) => void errors.push(error))
        .finally(() => drains.delete(tracked));
      drains.add(tracked);
    };
    let helped = false;
    const report = (): void => {
      if (watch.signal?.aborted) abandon(share);
      if (tasks > 2 && performance.now() - started > SLOW_MILLISECONDS) this.startWorkers();
      if (this.pool && !helped) {
        helped = true;
        for (let i = 1; i < Math.min(run.threads, tasks); i++) track(this.pool.run(share));
      }
      watch.onProgress?.({ stage: name, done: Math.min(tasks, Atomics.load(share.counters, ENDED)), total: tasks });
    };
    track(drain(run, share, report));
    report();
    while (done < tasks && drains.size > 0) await Promise.race(drains);
    if (errors.length) throw errors[0];
    watch.signal?.throwIfAborted();
  }
}

export async function runStages(run: Run, watch: Watch = {}): Promise<StageTime[]> {
  const engine = new Engine(run, watch);
  try {
    return await engine.runStages();
  } finally {
    await engine.close();
  }
}
