/** The app that `npx cdk deploy` runs. The context key `shardwood`, in cdk.json or after `-c`, holds its settings. */
import { App, CfnOutput, Duration, Stack } from 'aws-cdk-lib';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { Topic } from 'aws-cdk-lib/aws-sns';
import * as z from 'zod/mini';
import { type JobProps, Shardwood } from './shardwood';

const [text, number] = [z.optional(z.string()), z.optional(z.number())];

/** The construct's props, as JSON can give them. */
const SETTINGS = z.strictObject({
  stackName: text,
  jobs: z.optional(z.record(z.string(), z.custom<JobProps>())),
  bucketName: text,
  kmsKeyArn: text,
  alarmTopicArn: text,
  resultRetentionDays: number,
  timeoutMinutes: number,
  maxConcurrency: number,
  maxInputBytes: number,
  memoryMb: number,
  architecture: z.optional(z.enum(['x86_64', 'arm64'])),
});

const app = new App();
const given = app.node.tryGetContext('shardwood') ?? {};
const { data, error } = SETTINGS.safeParse(typeof given === 'string' ? JSON.parse(given) : given);
if (error) {
  const [issue] = error.issues;
  const wrong = issue.code === 'unrecognized_keys' ? issue.keys : issue.path;
  throw new Error(
    `The shardwood context has a wrong or unknown setting: ${wrong.join('.')}. The settings are ${Object.keys(SETTINGS.shape).join(', ')}.`,
  );
}
const {
  stackName = 'Shardwood',
  bucketName,
  kmsKeyArn,
  alarmTopicArn,
  resultRetentionDays,
  timeoutMinutes,
  architecture,
  ...plain
} = data;

const stack = new Stack(app, stackName, {
  description: 'Shardwood: anomaly scores and class predictions for tables dropped in S3',
});
const shardwood = new Shardwood(stack, 'Shardwood', {
  ...plain,
  bucket: bucketName ? Bucket.fromBucketName(stack, 'ExistingBucket', bucketName) : undefined,
  encryptionKey: kmsKeyArn ? Key.fromKeyArn(stack, 'Key', kmsKeyArn) : undefined,
  alarmTopic: alarmTopicArn ? Topic.fromTopicArn(stack, 'AlarmTopic', alarmTopicArn) : undefined,
  resultRetention: resultRetentionDays === undefined ? undefined : Duration.days(resultRetentionDays),
  timeout: timeoutMinutes === undefined ? undefined : Duration.minutes(timeoutMinutes),
  architecture: architecture === 'arm64' ? Architecture.ARM_64 : undefined,
});
new CfnOutput(stack, 'BucketName', { value: shardwood.bucket.bucketName });
new CfnOutput(stack, 'StateMachineArn', { value: shardwood.stateMachine.stateMachineArn });
