import type { Settings } from './options';
import { countTasks, outputs, type Stage, type Task } from './run';

/** Up to this many outputs are merged in one step. */
const FAN_IN = 128;

function groupSize(parts: number): number {
  return Math.ceil(Math.sqrt(parts));
}

/** None, if the outputs are few enough to merge at once. */
export function countGroups(parts: number): number {
  return parts > FAN_IN ? Math.ceil(parts / groupSize(parts)) : 0;
}

/**
 * A stage that merges the outputs of `source`, in order and with a bounded fan-in, and hands the result to `use`.
 * Many outputs are first merged in groups, about as many as each has members. `merge` gets a name of its own for any
 * object that it stores.
 */
export function gather<T, S extends Settings>(
  name: string,
  source: Stage<T, S>,
  merge: (parts: AsyncIterable<T>, task: Task<S>, own: string) => Promise<T>,
  use: (whole: T, task: Task<S>) => Promise<void>,
): Stage<T, S> {
  const stage: Stage<T, S> = {
    name,
    map: {
      count: async (run) => countGroups(await countTasks(run, source)),
      async task(task, index) {
        const size = groupSize(await countTasks(task.run, source));
        return merge(outputs(task.run, source, index * size, (index + 1) * size), task, `${name}-${index}`);
      },
    },
    async reduce(task) {
      const { run } = task;
      if ((await countTasks(run, source)) === 0) return;
      const grouped = (await countTasks(run, stage)) > 0;
      await use(await merge(outputs(run, grouped ? stage : source), task, name), task);
    },
  };
  return stage;
}
