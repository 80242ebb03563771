/**
 * The state machine's definition, generated from the pipelines' stage lists. The coordinator says which stage comes
 * next, a Distributed Map runs its tasks, and the coordinator reduces them.
 */
import { Duration } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { EventBridgePutEvents, LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import type { Construct } from 'constructs';
import { AGAIN, type Deployment, ENDINGS, FINAL_ERRORS, PREFIXES } from '../pipelines/cloud/protocol';
import { PIPELINES } from '../pipelines/pipelines';

export interface WorkflowSettings {
  bucket: IBucket;
  coordinator: IFunction;
  worker: IFunction;
  deployment: Deployment;
}

export const EVENT_SOURCE = 'shardwood';

const { JsonPath, TaskInput } = sfn;

const backoff = {
  interval: Duration.seconds(1),
  backoffRate: 2,
  maxDelay: Duration.seconds(60),
  jitterStrategy: sfn.JitterType.FULL,
};

/** The first that matches applies. Throttling has its own budget, of about half an hour, since it only means waiting. */
const RETRIES: sfn.RetryProps[] = [
  { errors: FINAL_ERRORS, maxAttempts: 0 },
  { errors: ['Lambda.TooManyRequestsException'], maxAttempts: 64, ...backoff },
  { errors: [sfn.Errors.ALL], maxAttempts: 4, ...backoff },
];

/** Reads a stage's task list, with the right to read only the work folder. */
class TaskList extends sfn.S3JsonItemReader {
  constructor(private readonly from: IBucket) {
    super({ bucketNamePath: JsonPath.stringAt('$.items.bucket'), key: JsonPath.stringAt('$.items.key') });
  }

  override providePolicyStatements(): PolicyStatement[] {
    return [
      new PolicyStatement({ actions: ['s3:GetObject'], resources: [this.from.arnForObjects(`${PREFIXES.work}*`)] }),
    ];
  }
}

/** The name of every stage that has tasks. Pipelines that share a name share its state. */
export function mapStageNames(): string[] {
  return [
    ...new Set(
      Object.values(PIPELINES).flatMap((stages) => stages.filter((stage) => stage.map).map((stage) => stage.name)),
    ),
  ];
}

export function defineWorkflow(
  scope: Construct,
  { bucket, coordinator, worker, deployment }: WorkflowSettings,
): sfn.IChainable {
  const invoke = (name: string, lambdaFunction: IFunction, payload?: object): LambdaInvoke => {
    const state = new LambdaInvoke(scope, name, {
      lambdaFunction,
      payload: payload && TaskInput.fromObject(payload),
      retryOnServiceExceptions: false,
      outputPath: '$.Payload',
    });
    for (const retry of RETRIES) state.addRetry(retry);
    return state;
  };
  const announce = (name: string, detailType: string): EventBridgePutEvents => {
    const entries = [{ source: EVENT_SOURCE, detailType, detail: TaskInput.fromJsonPathAt('$.outcome') }];
    const state = new EventBridgePutEvents(scope, name, { entries, resultPath: JsonPath.DISCARD });
    state.addRetry({ maxAttempts: 4, ...backoff });
    return state;
  };
  const execution = { id: JsonPath.executionId, started: JsonPath.executionStartTime, event: JsonPath.executionInput };

  const failed = new sfn.Fail(scope, 'Failed', {
    errorPath: '$.outcome.error',
    causePath: JsonPath.jsonToString(JsonPath.objectAt('$.outcome')),
  });
  const report = invoke('Report the failure', coordinator, {
    action: 'fail',
    execution,
    deployment,
    state: JsonPath.entirePayload,
  });
  report.next(announce('Announce the failure', 'Run Failed')).next(failed);
  const onFailure = { resultPath: '$.failure' };

  const route = new sfn.Choice(scope, 'Next');
  const advance = invoke('Reduce', coordinator, { action: 'advance', state: JsonPath.entirePayload }).addCatch(
    report,
    onFailure,
  );
  advance.next(route);
  for (const name of mapStageNames()) {
    const map = new sfn.DistributedMap(scope, name, {
      label: name,
      itemReader: new TaskList(bucket),
      itemSelector: {
        work: JsonPath.stringAt('$.work'),
        stage: JsonPath.numberAt('$.stage'),
        batch: JsonPath.objectAt('$$.Map.Item.Value'),
      },
      maxConcurrency: deployment.maxConcurrency,
      resultPath: JsonPath.DISCARD,
    });
    map.itemProcessor(invoke(`${name} task`, worker)).addCatch(report, onFailure);
    route.when(sfn.Condition.stringEquals('$.next', name), map.next(advance));
  }
  route.when(sfn.Condition.stringEquals('$.next', AGAIN), advance);
  route.when(sfn.Condition.stringEquals('$.next', ENDINGS.ignored), new sfn.Succeed(scope, ENDINGS.ignored));
  route.otherwise(announce('Announce the result', 'Run Succeeded').next(new sfn.Succeed(scope, ENDINGS.succeeded)));

  return invoke('Start', coordinator, { action: 'start', execution, deployment })
    .addCatch(report, onFailure)
    .next(route);
}
