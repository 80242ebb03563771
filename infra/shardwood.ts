import { Aws, Duration, Token } from 'aws-cdk-lib';
import { Alarm, MathExpression, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { EventPattern } from 'aws-cdk-lib/aws-events';
import { Policy, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { DefinitionBody, LogLevel, StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { COMMENT, PREFIXES } from '../pipelines/cloud/protocol';
import { createBucket, WORK_DAYS } from './bucket';
import { acknowledge, acknowledgeWildcards, dependOnPolicyAlone } from './findings';
import { createFunction, createLogGroup } from './functions';
import { checkJobs, type JobProps } from './jobs';
import { createTrigger } from './trigger';
import { defineWorkflow, EVENT_SOURCE } from './workflow';

export type { JobProps } from './jobs';

export interface ShardwoodProps {
  /**
   * More jobs, by the name of their folder in `inbox/`. One with a built-in job's name replaces it.
   * @default the built-in jobs alone
   */
  readonly jobs?: Readonly<Record<string, JobProps>>;
  /**
   * An existing bucket. Its owner must turn its EventBridge events on, and should expire `work/`.
   * @default a new private bucket, which outlives the stack
   */
  readonly bucket?: IBucket;
  /** @default the existing bucket's key, or else S3's own encryption */
  readonly encryptionKey?: IKey;
  /**
   * How long a new bucket keeps results.
   * @default for ever
   */
  readonly resultRetention?: Duration;
  /**
   * The most tasks that one run has under way.
   * @default 8, which fits a new account's limit of 10 functions
   */
  readonly maxConcurrency?: number;
  /** @default 500 GB */
  readonly maxInputBytes?: number;
  /**
   * A run that takes longer fails.
   * @default 6 hours
   */
  readonly timeout?: Duration;
  /** @default 3008, the most that a new account allows */
  readonly memoryMb?: number;
  /** @default x86-64 */
  readonly architecture?: Architecture;
  /** @default one month */
  readonly logRetention?: RetentionDays;
  /**
   * Where the alarm on failed runs is sent.
   * @default nowhere
   */
  readonly alarmTopic?: ITopic;
}

/** After a run's own timeout, the time that its last tasks and the report of its failure may take. */
const GRACE = Duration.minutes(30);

function checkRange(name: string, value: number, low: number, high: number): number {
  if (Token.isUnresolved(value) || (Number.isInteger(value) && value >= low && value <= high)) return value;
  throw new Error(`${name} must be a whole number from ${low} to ${high}, but it is ${value}.`);
}

/** A bucket in which every table that is dropped gets its results, by way of Step Functions and Lambda. */
export class Shardwood extends Construct {
  readonly bucket: IBucket;
  readonly stateMachine: StateMachine;
  /** Goes off when a run fails or times out, or when a drop could not start one. */
  readonly alarm: Alarm;
  /** Matches the events that announce the end of this deployment's runs. */
  readonly completions: EventPattern;

  constructor(scope: Construct, id: string, props: ShardwoodProps = {}) {
    super(scope, id);
    const {
      architecture = Architecture.X86_64,
      logRetention = RetentionDays.ONE_MONTH,
      timeout = Duration.hours(6),
    } = props;
    if (props.bucket && props.resultRetention)
      throw new Error('resultRetention applies to a new bucket. Give an existing one its own lifecycle rule.');
    const deployment = {
      jobs: checkJobs(props.jobs),
      maxConcurrency: checkRange('maxConcurrency', props.maxConcurrency ?? 8, 1, 10_000),
      maxInputBytes: checkRange('maxInputBytes', props.maxInputBytes ?? 500e9, 1, Number.MAX_SAFE_INTEGER),
      timeoutSeconds: checkRange('timeout, in seconds,', timeout.toSeconds(), 1, (WORK_DAYS - 1) * 86400),
    };
    const memoryMb = checkRange('memoryMb', props.memoryMb ?? 3008, 1024, 10_240);

    const bucket = props.bucket ?? createBucket(this, props.encryptionKey, props.resultRetention);
    const encryptionKey = props.encryptionKey ?? bucket.encryptionKey;
    const settings = { bucket, encryptionKey, architecture, memoryMb, logRetention };
    const coordinator = createFunction(this, 'Coordinator', settings);
    const worker = createFunction(this, 'Worker', settings);
    for (const { options } of Object.values(deployment.jobs)) {
      if (typeof options.model !== 'string') continue;
      const model = options.model.startsWith('s3://')
        ? options.model.replace('s3://', `arn:${Aws.PARTITION}:s3:::`)
        : bucket.arnForObjects(options.model);
      coordinator.addToRolePolicy(
        new PolicyStatement({ actions: ['s3:GetObject'], resources: [model, `${model}/model.shardwood`] }),
      );
    }

    const stateMachine = new StateMachine(this, 'Workflow', {
      definitionBody: DefinitionBody.fromChainable(
        defineWorkflow(new Construct(this, 'States'), { bucket, coordinator, worker, deployment }),
      ),
      comment: COMMENT + bucket.bucketName,
      timeout: timeout.plus(GRACE),
      logs: {
        destination: createLogGroup(this, 'WorkflowLogs', logRetention),
        level: LogLevel.ERROR,
        includeExecutionData: false,
      },
    });
    acknowledge(
      stateMachine,
      'SF1',
      "The execution history has every event. Logging each task's again would only add cost.",
    );
    acknowledge(
      stateMachine,
      'SF2',
      'summary.json has the time of each stage, and X-Ray does not follow a Distributed Map into its children.',
    );
    dependOnPolicyAlone(stateMachine, stateMachine.role);
    encryptionKey?.grantDecrypt(stateMachine);
    // A policy of its own, since the coordinator's default one must exist before the state machine that it names.
    stateMachine.grantExecution(
      new Policy(this, 'ReadExecutions', { roles: coordinator.role && [coordinator.role] }),
      'states:DescribeExecution',
    );

    const deadLetters = createTrigger(this, bucket, !props.bucket, stateMachine);
    const usingMetrics = {
      failed: stateMachine.metricFailed(),
      late: stateMachine.metricTimedOut(),
      lost: deadLetters.metricApproximateNumberOfMessagesVisible(),
    };
    this.alarm = new Alarm(this, 'Failures', {
      alarmDescription: 'A Shardwood run failed or timed out, or a drop could not start one.',
      metric: new MathExpression({
        expression: 'FILL(failed, 0) + FILL(late, 0) + FILL(lost, 0)',
        usingMetrics,
        label: 'Failed runs',
      }),
      threshold: 1,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
    });
    if (props.alarmTopic) this.alarm.addAlarmAction(new SnsAction(props.alarmTopic));
    acknowledgeWildcards(this);

    this.bucket = bucket;
    this.stateMachine = stateMachine;
    this.completions = {
      source: [EVENT_SOURCE],
      detail: { results: [{ prefix: `s3://${bucket.bucketName}/${PREFIXES.results}` }] },
    };
  }
}
