import { Duration, RemovalPolicy, Size } from 'aws-cdk-lib';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { type Architecture, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, type RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { PREFIXES } from '../pipelines/cloud/protocol';
import { functionCode } from './code';
import { acknowledge, dependOnPolicyAlone } from './findings';

export interface FunctionSettings {
  bucket: IBucket;
  encryptionKey?: IKey;
  architecture: Architecture;
  memoryMb: number;
  logRetention: RetentionDays;
}

const { inbox, results, models, tables, work } = PREFIXES;

/** No function may write to the inbox, or delete anything. */
const ACCESS = {
  coordinator: { read: [inbox, results, models, tables, work], write: [results, models, tables, work] },
  worker: { read: [inbox, work], write: [results, work] },
};

export function createLogGroup(scope: Construct, id: string, retention: RetentionDays): LogGroup {
  return new LogGroup(scope, id, { retention, removalPolicy: RemovalPolicy.DESTROY });
}

export function createFunction(
  scope: Construct,
  id: 'Coordinator' | 'Worker',
  settings: FunctionSettings,
): LambdaFunction {
  const { bucket, encryptionKey, architecture, memoryMb, logRetention } = settings;
  const handler = id === 'Worker' ? 'worker' : 'coordinator';
  const logGroup = createLogGroup(scope, `${id}Logs`, logRetention);
  const role = new Role(scope, `${id}Role`, { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  const allow = (actions: string[], resources: string[]): unknown =>
    role.addToPolicy(new PolicyStatement({ actions, resources }));
  const below = (prefixes: string[]): string[] => prefixes.map((prefix) => bucket.arnForObjects(`${prefix}*`));
  logGroup.grantWrite(role);
  allow(['s3:GetObject'], below(ACCESS[handler].read));
  allow(['s3:PutObject', 's3:AbortMultipartUpload'], below(ACCESS[handler].write));
  // Listing has no condition on the prefix: without the plain right, S3 answers 403 for an object that is absent.
  if (handler === 'coordinator') allow(['s3:ListBucket'], [bucket.bucketArn]);
  encryptionKey?.grant(role, 'kms:Decrypt', 'kms:GenerateDataKey');
  const lambda = new LambdaFunction(scope, id, {
    runtime: Runtime.NODEJS_24_X,
    architecture,
    code: functionCode(architecture),
    handler: `handlers.${handler}`,
    memorySize: memoryMb,
    ephemeralStorageSize: Size.gibibytes(10),
    timeout: Duration.minutes(15),
    role,
    logGroup,
  });
  acknowledge(lambda, 'L1', 'The runtime is the long-term release that the results are tested on.');
  dependOnPolicyAlone(lambda, role);
  return lambda;
}
