/** What the state machine and its functions say to each other. Nothing here grows with the input. */
import type { PipelineName } from '../options';
import type { StageTime } from '../summary';
import type { Batch } from './batches';

export interface JobConfig {
  pipeline: PipelineName;
  options: Record<string, unknown>;
  /** For `predict`: the job whose latest model it uses. */
  follows?: string;
}

export interface Deployment {
  jobs: Record<string, JobConfig>;
  maxConcurrency: number;
  maxInputBytes: number;
  timeoutSeconds: number;
}

/** The parts of S3's "Object Created" event that matter. */
export interface DropEvent {
  time: string;
  detail: {
    bucket: { name: string };
    object: { key: string; etag?: string; sequencer?: string };
    'request-id'?: string;
  };
}

export interface Usage {
  gbSeconds: number;
  invocations: number;
  /** S3's PUT, POST and LIST requests, and its GET and HEAD requests. */
  writes: number;
  reads: number;
  bytesRead: number;
  transitions: number;
  /** The most memory that a function's process held. */
  peakMegabytes: number;
}

/** A run's progress, as the state machine carries it. */
export interface RunState {
  /** The stage to fan out next, or one of `ENDINGS`. */
  next: string;
  work: string;
  /** The object that lists that stage's batches of tasks. */
  items: { bucket: string; key: string };
  /** The stage's place in its pipeline. */
  stage: number;
  stageStarted: number;
  stages: StageTime[];
  usage: Usage;
}

/** As `next`: the run starts over, with no fan-out first. */
export const AGAIN = 'Again';

export const ENDINGS = { succeeded: 'Succeeded', ignored: 'Ignored' } as const;

/** The end of an execution, and the detail of its completion event. It holds no value from the data. */
export interface Outcome {
  job?: string;
  name?: string;
  /** The folder with the run's results, or its error.json. */
  results?: string;
  rows?: number;
  flagged?: number;
  /** The kind of failure, or why the event was ignored. */
  error?: string;
  reason?: string;
}

export type Step = RunState | { next: (typeof ENDINGS)[keyof typeof ENDINGS]; outcome: Outcome };

export interface Execution {
  id: string;
  started: string;
  event: DropEvent;
}

export type CoordinatorRequest =
  | { action: 'start'; execution: Execution; deployment: Deployment }
  | { action: 'advance'; state: RunState }
  | {
      action: 'fail';
      execution: Execution;
      deployment: Deployment;
      state: Partial<RunState> & { failure: { Error?: string } };
    };

export interface TaskRequest {
  work: string;
  stage: number;
  batch: Batch;
}

/** Errors that a retry cannot mend. */
export const FINAL_ERRORS = ['InputError', 'TaskFailed', 'RunTimedOut'];

export const PREFIXES = {
  inbox: 'inbox/',
  results: 'results/',
  models: 'models/',
  tables: 'tables/',
  work: 'work/',
} as const;

/** A state machine's comment is this and then its bucket's name, by which the command finds both. */
export const COMMENT = 'Shardwood runs for the bucket ';
