/**
 * An error's message may quote the data, so it goes to the bucket alone. Logs and the execution's history get only
 * its name.
 */
import { s3Store } from '../../data/store/s3';
import { readRecord } from './records';

interface Recorded {
  name: string;
  message: string;
  stage: string;
  task?: number;
}

export function log(level: 'INFO' | 'ERROR', message: string, fields: object): void {
  process.stdout.write(`${JSON.stringify({ level, message, ...fields })}\n`);
}

/** Runs `work`, and on a failure records it and throws one that says only what kind it was. */
export async function recordingFailure<T>(
  folder: string,
  place: () => { stage: string; task?: number },
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    const { name, message, stack = '' } = thrown as Error;
    const where = place();
    const frames = stack
      .slice(stack.indexOf(message) + message.length)
      .trim()
      .split(/\n\s*/);
    log('ERROR', 'A step failed', { work: folder, ...where, error: name, frames });
    if (name !== 'TaskFailed') {
      const recorded: Recorded = { name, message, ...where };
      await s3Store.put(`${folder}/errors/${where.stage}/${where.task ?? 'reduce'}`, JSON.stringify(recorded));
    }
    throw Object.assign(new Error("The run's error.json has the cause."), { name });
  }
}

/**
 * The recorded failure that best explains why a run ended: bad input, or else one of the stage that it reached.
 * `finished` are that stage's tasks that got through in the end.
 */
export async function findFailure(
  work: string,
  stage: string | undefined,
  finished: Set<number>,
): Promise<Recorded | undefined> {
  const all = await s3Store.list(`${work}/errors`);
  const open = all.filter(({ location }) => {
    const [own, task] = location.split('/').slice(-2);
    return task === 'reduce' || (own === stage && !finished.has(Number(task)));
  });
  const recorded = await Promise.all(open.slice(0, 50).map(({ location }) => readRecord<Recorded>(location)));
  return (
    recorded.find((error) => error?.name === 'InputError') ??
    recorded.find((error) => error?.stage === stage) ??
    recorded[0]
  );
}
