/** A job, its stages, and the named objects through which their tasks talk. Both engines are built on this. */
import { range } from '../algorithms/arrays';
import { type Database, database } from '../data/duckdb/database';
import { pack, unpack } from '../data/pack';
import { mapAhead } from '../data/parallel';
import { type Scratch, type StoredFile, storeOf, withScratch } from '../data/store/store';
import type { Format } from '../data/tables/inspect';
import type { PipelineName, Settings } from './options';

export interface Job<S extends Settings = Settings> {
  pipeline: PipelineName;
  settings: S;
  /** Absolute paths, globs or S3 URLs. */
  inputs: string[];
  /** The folder for results. */
  out: string;
  /** The folder for what the tasks pass on. */
  work: string;
  /** Keeps shards at their full size, however many threads there are to share them. */
  fullShards?: boolean;
  /** What a deployment allows. A laptop has no such caps. */
  caps?: { inputBytes: number; convertedBytes: Record<Format, number> };
}

export class Run<S extends Settings = Settings> {
  private readonly cache = new Map<string, Promise<unknown>>();

  /** `temp` is a local folder. `threads` is how many a lone task may use. */
  constructor(
    readonly job: Job<S>,
    readonly temp: string,
    readonly threads = 1,
  ) {}

  /** Computes something once for all the tasks that this thread runs. */
  once<T>(name: string, compute: () => Promise<T>): Promise<T> {
    if (!this.cache.has(name)) {
      const value = compute();
      value.catch(() => this.cache.delete(name));
      this.cache.set(name, value);
    }
    return this.cache.get(name) as Promise<T>;
  }

  locate(name: string): string {
    return `${this.job.work}/${name}`;
  }

  async write(name: string, value: unknown): Promise<void> {
    await (await storeOf(this.job.work)).put(this.locate(name), pack(value));
  }

  async read<T>(name: string): Promise<T> {
    return unpack<T>(await (await storeOf(this.job.work)).get(this.locate(name)));
  }

  /** Keeps a local file with the run's work. */
  async keep(name: string, path: string): Promise<StoredFile> {
    const store = await storeOf(this.job.work);
    await store.putFile(this.locate(name), path);
    return (await store.stat(this.locate(name))) as StoredFile;
  }

  /** Writes a value that many tasks will `load`. */
  async save(name: string, value: unknown): Promise<void> {
    await this.write(name, value);
    this.cache.set(name, Promise.resolve(value));
  }

  load<T>(name: string): Promise<T> {
    return this.once(name, () => this.read<T>(name));
  }
}

/** A typed name for something that one stage saves and later ones load. */
export interface Shared<T> {
  save(run: Run, value: T): Promise<void>;
  load(run: Run): Promise<T>;
}

export function shared<T>(name: string): Shared<T> {
  return { save: (run, value) => run.save(name, value), load: (run) => run.load<T>(name) };
}

export interface Task<S extends Settings = Settings> {
  run: Run<S>;
  settings: S;
  db: Database;
  scratch: Scratch;
}

/**
 * A stage maps its tasks, in any order and any number of times each, and then reduces once. A task only reads and
 * writes named objects, so running it twice is harmless.
 */
export interface Stage<T = unknown, S extends Settings = Settings> {
  name: string;
  map?: {
    count(run: Run<S>): Promise<number>;
    task(task: Task<S>, index: number): Promise<T>;
  };
  reduce?(task: Task<S>): Promise<void>;
}

const READS_AHEAD = 16;

export function outputName(stage: { name: string }, index: number | string): string {
  return `${stage.name}/${index}`;
}

/** The outputs of a stage's tasks, in order. */
export async function* outputs<T, S extends Settings>(
  run: Run<S>,
  stage: Stage<T, S>,
  start = 0,
  end = Number.POSITIVE_INFINITY,
): AsyncGenerator<T> {
  const count = Math.min(end, await countTasks(run, stage)) - start;
  yield* mapAhead(range(count), READS_AHEAD, (i) => run.read<T>(outputName(stage, start + i)));
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export async function countTasks<S extends Settings>(run: Run<S>, stage: Stage<unknown, S>): Promise<number> {
  return (await stage.map?.count(run)) ?? 0;
}

function withTask<T>(run: Run, use: (task: Task) => Promise<T>): Promise<T> {
  return withScratch(run.temp, async (scratch) =>
    use({ run, settings: run.job.settings, db: await database(), scratch }),
  );
}

export async function runTask(run: Run, stage: Stage, index: number): Promise<void> {
  await run.write(outputName(stage, index), await withTask(run, async (task) => stage.map?.task(task, index)));
}

export async function runReduce(run: Run, stage: Stage): Promise<void> {
  if (stage.reduce) await withTask(run, stage.reduce);
}
