import { Duration } from 'aws-cdk-lib';
import { Match, Rule } from 'aws-cdk-lib/aws-events';
import { SfnStateMachine } from 'aws-cdk-lib/aws-events-targets';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { PREFIXES } from '../pipelines/cloud/protocol';
import { acknowledge } from './findings';

/**
 * A pattern cannot say "below the inbox, but not in a folder". In a bucket of our own it can name everything else
 * instead. In a shared one, the files of a folder each start an execution that ends at once.
 */
function keyPattern(ownBucket: boolean): unknown[] {
  const { inbox, ...others } = PREFIXES;
  if (!ownBucket) return Match.prefix(inbox);
  const rest = [`${inbox}*/*/*`, ...Object.values(others).map((prefix) => `${prefix}*`)];
  return [{ wildcard: `${inbox}*/_SUCCESS` }, { 'anything-but': { wildcard: rest } }];
}

/** Starts the state machine for each drop, and returns the queue of the events that could not start it. */
export function createTrigger(
  scope: Construct,
  bucket: IBucket,
  ownBucket: boolean,
  stateMachine: IStateMachine,
): Queue {
  const deadLetterQueue = new Queue(scope, 'DeadLetters', {
    encryption: QueueEncryption.SQS_MANAGED,
    enforceSSL: true,
    retentionPeriod: Duration.days(14),
  });
  acknowledge(deadLetterQueue, 'SQS3', 'This is itself the dead-letter queue.');
  new Rule(scope, 'Drops', {
    eventPattern: {
      source: ['aws.s3'],
      detailType: ['Object Created'],
      detail: { bucket: { name: [bucket.bucketName] }, object: { key: keyPattern(ownBucket) } },
    },
    targets: [new SfnStateMachine(stateMachine, { deadLetterQueue })],
  });
  return deadLetterQueue;
}
