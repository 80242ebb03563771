/** Step Functions charges for each call, and starts only so many a second, so a stage's tasks share calls. */
import { range } from '../../algorithms/arrays';

/** The tasks from `start` up to `end`. */
export interface Batch {
  start: number;
  end: number;
}

export const TRANSITIONS = {
  /** The start, the first call, its choice, the event, and the end. */
  run: 5,
  /** The Map, the call that follows it, and the choice of the next. */
  stage: 3,
  /** A child execution's start, its one state, and its end. */
  call: 3,
};

/** A job on no more than this shares one call among all its stages. */
export const SMALL_INPUT_BYTES = 8 << 20;

const MOST_TASKS = 8;

/** Even batches, in as few rounds of `concurrency` calls as will do. Only `brief` tasks are sure to fit in one call's time. */
export function planBatches(tasks: number, concurrency: number, brief: boolean): Batch[] {
  const calls = brief ? Math.min(tasks, concurrency * Math.ceil(tasks / (concurrency * MOST_TASKS))) : tasks;
  const edge = (call: number): number => Math.floor((call * tasks) / calls);
  return Array.from(range(calls), (call) => ({ start: edge(call), end: edge(call + 1) }));
}
