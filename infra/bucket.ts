import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { BlockPublicAccess, Bucket, BucketEncryption, type CfnBucket } from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { PREFIXES } from '../pipelines/cloud/protocol';
import { acknowledge } from './findings';

/** Longer than any run, and than EventBridge's 24 hours of retries, so that a claim outlives its event. */
export const WORK_DAYS = 7;

export function createBucket(scope: Construct, encryptionKey?: IKey, resultRetention?: Duration): Bucket {
  const expiring = resultRetention
    ? [PREFIXES.results, PREFIXES.tables].map((prefix) => ({ prefix, expiration: resultRetention }))
    : [];
  const bucket = new Bucket(scope, 'Bucket', {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    encryption: encryptionKey ? BucketEncryption.KMS : BucketEncryption.S3_MANAGED,
    encryptionKey,
    bucketKeyEnabled: encryptionKey && true,
    enforceSSL: true,
    removalPolicy: RemovalPolicy.RETAIN,
    lifecycleRules: [
      { abortIncompleteMultipartUploadAfter: Duration.days(WORK_DAYS) },
      { prefix: PREFIXES.work, expiration: Duration.days(WORK_DAYS) },
      ...expiring,
    ],
  });
  // The policy is what demands TLS, so it must outlive the stack as the bucket does.
  bucket.policy?.applyRemovalPolicy(RemovalPolicy.RETAIN);
  // `eventBridgeEnabled` would add a custom resource, and does nothing on LocalStack.
  (bucket.node.defaultChild as CfnBucket).notificationConfiguration = {
    eventBridgeConfiguration: { eventBridgeEnabled: true },
  };
  acknowledge(
    bucket,
    'S1',
    'Access logs need a second bucket and a retention, which are for the owner to choose. Pass a bucket that has them.',
  );
  return bucket;
}
