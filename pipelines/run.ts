/** A job, its stages, and the named objects through which their tasks talk. Both engines are built on this. */
import { range } from '../algorithms/arrays';
import { type Database, database } from '../data/duckdb/database';
import { pack, unpack } from '../data/pack';
import { mapAhead, mapLimited } from '../data/parallel';
import { type Scratch, type StoredFile, storeOf, withScratch } from '../data/store/store';
import { Copies } from '../data/tables/copies';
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

const AT_ONCE = 16;

/** What is written stays in memory until `flush`, so a job that no other thread or function joins stores nothing. */
export class Run<S extends Settings = Settings> {
  readonly copies: Copies;
  private readonly cache = new Map<string, Promise<unknown>>();
  private readonly unsent = new Map<string, unknown>();

  /** `temp` is a local folder. `threads` is how many a lone task may use. */
  constructor(
    readonly job: Job<S>,
    readonly temp: string,
    readonly threads = 1,
  ) {
    this.copies = new Copies(temp);
  }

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

  /** The value must not change afterwards. */
  write(name: string, value: unknown): void {
    this.unsent.set(name, value);
  }

  async read<T>(name: string): Promise<T> {
    if (this.unsent.has(name)) return this.unsent.get(name) as T;
    return unpack<T>(await (await storeOf(this.job.work)).get(this.locate(name)));
  }

  /** Reads something that nobody else will. */
  take<T>(name: string): Promise<T> {
    const value = this.read<T>(name);
    this.unsent.delete(name);
    return value;
  }

  /** Stores what was written, for other threads and functions to read. */
  async flush(): Promise<void> {
    const store = await storeOf(this.job.work);
    await mapLimited(this.unsent, AT_ONCE, async ([name, value]) => {
      await store.put(this.locate(name), pack(value));
      this.unsent.delete(name);
    });
  }

  /** Keeps a local file with the run's work. */
  async keep(name: string, path: string): Promise<StoredFile> {
    return (await storeOf(this.job.work)).putFile(this.locate(name), path);
  }

  /** Writes a value that many tasks will `load`. */
  save(name: string, value: unknown): void {
    this.write(name, value);
    this.cache.set(name, Promise.resolve(value));
  }

  load<T>(name: string): Promise<T> {
    return this.once(name, () => this.read<T>(name));
  }
}

/** A typed name for something that one stage saves and later ones load. */
export interface Shared<T> {
  save(run: Run, value: T): void;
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
  copies: Copies;
}

/**
 * A stage maps its tasks, in any order and any number of times each, and then reduces once. A task only reads and
 * writes named objects, so running it twice is harmless.
 */
export interface Stage<T = unknown, S extends Settings = Settings> {
  name: string;
  map?: {
    /** Set if the tasks work on a sample, and all together take less time than sharing them out would. */
    light?: boolean;
    /** Whether each task takes seconds at most, whatever the table and the settings. */
    isBrief?(run: Run<S>): boolean;
    count(run: Run<S>): Promise<number>;
    task(task: Task<S>, index: number): Promise<T>;
  };
  reduce?(task: Task<S>): Promise<void>;
}

export function outputName(stage: { name: string }, index: number | string): string {
  return `${stage.name}/${index}`;
}

/** The outputs of a stage's tasks, in order. Each is to be read once. */
export async function* outputs<T, S extends Settings>(
  run: Run<S>,
  stage: Stage<T, S>,
  start = 0,
  end = Number.POSITIVE_INFINITY,
): AsyncGenerator<T> {
  const count = Math.min(end, await countTasks(run, stage)) - start;
  yield* mapAhead(range(count), AT_ONCE, (i) => run.take<T>(outputName(stage, start + i)));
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
    use({ run, settings: run.job.settings, db: await database(), scratch, copies: run.copies }),
  );
}

export async function runTask(run: Run, stage: Stage, index: number): Promise<void> {
  run.write(outputName(stage, index), await withTask(run, async (task) => stage.map?.task(task, index)));
}

export async function runReduce(run: Run, stage: Stage): Promise<void> {
  if (stage.reduce) await withTask(run, stage.reduce);
}
