/** A run in the bucket, as a function finds it. */
import { tmpdir } from 'node:os';
import { pack, unpack } from '../../data/pack';
import { s3Store } from '../../data/store/s3';
import { removeFolder } from '../local/destination';
import { type Job, Run } from '../run';
import type { Drop } from './drop';

export interface CloudJob extends Job {
  drop: Drop;
  id: string;
  run: string;
  /** Sorts the runs of a job from oldest to newest. */
  order: string;
  /** How many calls a stage makes at once. */
  concurrency: number;
  /** In milliseconds since 1970. */
  started: number;
  deadline: number;
}

export type CloudRun = Run & { job: CloudJob };

const TEMP = `${tmpdir()}/shardwood`;
let last: CloudRun | undefined;

/** It starts without the files of an earlier run, or of a task that was killed. */
function begin(job: CloudJob): CloudRun {
  removeFolder(TEMP);
  last = new Run(job, TEMP) as CloudRun;
  return last;
}

export async function createRun(job: CloudJob): Promise<CloudRun> {
  await s3Store.put(`${job.work}/job`, pack(job));
  return begin(job);
}

/** A warm function keeps what it loaded for the same run. */
export async function openRun(work: string): Promise<CloudRun> {
  return last?.job.work === work ? last : begin(unpack(await s3Store.get(`${work}/job`)));
}

export function checkDeadline({ job }: CloudRun): void {
  if (Date.now() <= job.deadline) return;
  const minutes = Math.round((job.deadline - job.started) / 60_000);
  throw Object.assign(
    new Error(`The run passed its timeout of ${minutes} minutes. Raise timeout or maxConcurrency, or split the input.`),
    { name: 'RunTimedOut' },
  );
}
