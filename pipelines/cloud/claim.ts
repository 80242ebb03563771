/** S3 delivers an event at least once, so an execution must claim a run before it works on it. */
import { type Drop, resultsOf } from './drop';
import { PREFIXES } from './protocol';
import { updateRecord } from './records';

export interface Claimed {
  id: string;
  /** The run's folder names: the id, and a number if it had to be taken over. */
  run: string;
  out: string;
  work: string;
}

/** Few runs ask this, so a cold start does not load its client. */
async function hasGivenUp(executionArn: string): Promise<boolean> {
  const { DescribeExecutionCommand, SFNClient } = await import('@aws-sdk/client-sfn');
  const { status = '' } = await new SFNClient({ maxAttempts: 6 }).send(new DescribeExecutionCommand({ executionArn }));
  return ['FAILED', 'TIMED_OUT', 'ABORTED'].includes(status);
}

/** Nothing if another execution has the run. A run that is taken over gets new folders, so that none is ever reused. */
export async function claim(drop: Drop, id: string, execution: string): Promise<Claimed | undefined> {
  const standing = await updateRecord<{ execution: string; attempt: number }>(
    `${drop.root}/${PREFIXES.work}claims/${id}`,
    async (held) => {
      const free = !held || (held.execution !== execution && (await hasGivenUp(held.execution)));
      return free ? { execution, attempt: (held?.attempt ?? 0) + 1 } : undefined;
    },
  );
  if (standing.execution !== execution) return undefined;
  const run = standing.attempt > 1 ? `${id}-${standing.attempt}` : id;
  return { id, run, out: `${resultsOf(drop)}/${run}`, work: `${drop.root}/${PREFIXES.work}${run}` };
}
