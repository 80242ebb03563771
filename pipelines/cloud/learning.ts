/**
 * Carries a stream job's state from one drop to the next. A run scores from the state that it found, and then tries to
 * put its own in that place. If another run was first, it scores again from that one's.
 */
import { createHash } from 'node:crypto';
import { s3Store } from '../../data/store/s3';
import type { CloudJob } from './context';
import type { Drop } from './drop';
import { modelsOf } from './pointers';
import { PREFIXES } from './protocol';
import { readRecord, updateRecord } from './records';

interface Learned {
  state: string;
  /** The latest runs that were learned, each with the state before it, so that a retry is never learned twice. */
  runs: { id: string; before?: string }[];
}

const REMEMBERED_RUNS = 1000;

function recordOf({ root, job }: Drop): string {
  return `${modelsOf(root, job)}/latest.json`;
}

function startingState(learned: Learned | undefined, id: string): string | undefined {
  const own = learned?.runs.find((run) => run.id === id);
  return own ? own.before : learned?.state;
}

export async function stateFor(drop: Drop, id: string): Promise<string | undefined> {
  return startingState(await readRecord<Learned>(recordOf(drop)), id);
}

/** Makes a run's state the job's. If the run started from a stale one, returns the job to run in its place. */
export async function learn(job: CloudJob): Promise<CloudJob | undefined> {
  const { drop, id, settings } = job;
  const from = (state = ''): string => `${job.run}-${createHash('sha256').update(state).digest('hex').slice(0, 8)}`;
  const learned = await updateRecord<Learned>(recordOf(drop), async (held) => {
    if (held?.state !== settings.state || held?.runs.some((run) => run.id === id)) return undefined;
    const state = `${modelsOf(drop.root, drop.job)}/${from(settings.state)}.state`;
    await s3Store.put(state, await s3Store.get(`${job.out}/state.shardwood`));
    return { state, runs: [...(held?.runs ?? []), { id, before: settings.state }].slice(-REMEMBERED_RUNS) };
  });
  const state = startingState(learned, id);
  return state === settings.state
    ? undefined
    : { ...job, settings: { ...settings, state }, work: `${drop.root}/${PREFIXES.work}${from(state)}` };
}
