/** Finds a deployment, and watches its runs, from outside. */
import {
  DescribeExecutionCommand,
  DescribeMapRunCommand,
  DescribeStateMachineCommand,
  type ExecutionListItem,
  GetExecutionHistoryCommand,
  ListExecutionsCommand,
  paginateListStateMachines,
  SFNClient,
} from '@aws-sdk/client-sfn';
import { InputError, quotedList } from '../../data/errors';
import { mapLimited } from '../../data/parallel';
import type { Progress } from '../local/engine';
import { COMMENT, type DropEvent, type Outcome } from './protocol';

export interface Target {
  bucket: string;
  stateMachineArn: string;
}

export interface RunStatus extends Outcome {
  execution: string;
  /** `ignored` is an execution that found no run to do. */
  status: 'running' | 'succeeded' | 'ignored' | 'failed' | 'timed_out' | 'aborted';
  started: string;
  seconds: number;
  /** The key that was dropped, as its event spelled it. */
  key: string;
  progress?: Progress;
}

const sfn = new SFNClient({ maxAttempts: 6 });

async function listTargets(): Promise<Target[]> {
  const arns: string[] = [];
  for await (const { stateMachines = [] } of paginateListStateMachines({ client: sfn }, {})) {
    arns.push(...stateMachines.map((machine) => machine.stateMachineArn as string));
  }
  const targets = await mapLimited(arns, 4, async (stateMachineArn) => {
    const { definition = '{}' } = await sfn
      .send(new DescribeStateMachineCommand({ stateMachineArn }))
      .catch((error: Error) => {
        // Other teams' state machines need not be readable.
        if (!/AccessDenied/.test(error.name)) throw error;
        return { definition: '{}' };
      });
    const { Comment = '' } = JSON.parse(definition);
    return Comment.startsWith(COMMENT) ? [{ bucket: Comment.slice(COMMENT.length), stateMachineArn }] : [];
  });
  return targets.flat();
}

/** The one deployment in this account and region, or the one with this bucket. */
export async function findTarget(bucket?: string): Promise<Target> {
  const all = await listTargets().catch((error: Error) => {
    throw new InputError(
      `Step Functions cannot be reached: ${error.message || error.name}. Check AWS_PROFILE and AWS_REGION, or AWS_ENDPOINT_URL for LocalStack.`,
    );
  });
  const found = all.filter((target) => !bucket || target.bucket === bucket);
  if (found.length === 1) return found[0];
  if (all.length === 0)
    throw new InputError('Shardwood is not deployed in this account and region. Deploy it with npx cdk deploy.');
  throw new InputError(
    `Name a deployment with --bucket. Those here have the buckets ${quotedList(all.map((target) => target.bucket))}.`,
  );
}

/** The newest first, without the children of a Map. */
export async function listExecutions({ stateMachineArn }: Target, most: number): Promise<string[]> {
  const { executions = [] } = await sfn.send(new ListExecutionsCommand({ stateMachineArn, maxResults: most }));
  const newestFirst = (a: ExecutionListItem, b: ExecutionListItem): number => Number(b.startDate) - Number(a.startDate);
  return executions
    .sort(newestFirst)
    .slice(0, most)
    .map(({ executionArn }) => executionArn as string);
}

async function progressOf(executionArn: string): Promise<Progress> {
  const { events = [] } = await sfn.send(
    new GetExecutionHistoryCommand({ executionArn, reverseOrder: true, maxResults: 200, includeExecutionData: false }),
  );
  const stage = events.find(({ type }) => type === 'MapStateEntered')?.stateEnteredEventDetails?.name ?? 'plan';
  const mapRunArn = events.find(({ type }) => type === 'MapRunStarted')?.mapRunStartedEventDetails?.mapRunArn;
  const counts = mapRunArn ? (await sfn.send(new DescribeMapRunCommand({ mapRunArn }))).itemCounts : undefined;
  return { stage, done: counts?.succeeded ?? 0, total: counts?.total || 1 };
}

export async function describeRun(executionArn: string): Promise<RunStatus> {
  const {
    status = 'RUNNING',
    input = '{}',
    output,
    cause,
    startDate,
    stopDate = new Date(),
  } = await sfn.send(new DescribeExecutionCommand({ executionArn }));
  const outcome: Outcome = output ? JSON.parse(output).outcome : cause?.startsWith('{"') ? JSON.parse(cause) : {};
  return {
    execution: executionArn,
    status: outcome.reason ? 'ignored' : (status.toLowerCase() as RunStatus['status']),
    started: (startDate as Date).toISOString(),
    seconds: Math.round((Number(stopDate) - Number(startDate)) / 1000),
    key: (JSON.parse(input) as Partial<DropEvent>).detail?.object?.key ?? '',
    ...outcome,
    progress: status === 'RUNNING' ? await progressOf(executionArn) : undefined,
  };
}
