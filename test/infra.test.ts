import { readdirSync } from 'node:fs';
import { App, Duration, Stack, Validations } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { AwsSolutionsChecks } from 'cdk-nag';
import { Shardwood } from '../infra/shardwood';
import { PIPELINES } from '../pipelines/pipelines';
import { fresh } from './support';

function synthesize(props = () => ({}), context = { 'aws:cdk:bundling-stacks': [] }) {
  const app = new App({ outdir: fresh('cdk.out'), context });
  const stack = new Stack(app, 'Test');
  new Shardwood(stack, 'Shardwood', props(stack));
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  const template = Template.fromStack(stack);
  const [{ Properties }] = Object.values(template.findResources('AWS::StepFunctions::StateMachine'));
  const definition = JSON.parse(
    Properties.DefinitionString['Fn::Join'][1].map((part) => (typeof part === 'string' ? part : 'token')).join(''),
  );
  const statements = Object.values(template.findResources('AWS::IAM::Policy')).flatMap(
    (policy) => policy.Properties.PolicyDocument.Statement,
  );
  return { template, definition, statements, report: new AwsSolutionsChecks().validateScope(app), outdir: app.outdir };
}

const { template, definition, statements, report, outdir } = synthesize(undefined, {});

test("passes cdk-nag's AWS Solutions pack", () => {
  expect(report).toMatchObject({ success: true, violations: [] });
});

test("the functions' code has DuckDB beside it", () => {
  const [asset] = readdirSync(outdir).filter((name) => name.startsWith('asset.'));
  expect(readdirSync(`${outdir}/${asset}`)).toEqual(
    expect.arrayContaining(['duckdb.node', 'handlers.js', 'libduckdb.so']),
  );
});

test('the bucket is private, encrypted and TLS-only, and outlives the stack', () => {
  template.hasResource('AWS::S3::Bucket', {
    DeletionPolicy: 'Retain',
    Properties: {
      PublicAccessBlockConfiguration: {
        BlockPublicAcls: true,
        BlockPublicPolicy: true,
        IgnorePublicAcls: true,
        RestrictPublicBuckets: true,
      },
      BucketEncryption: Match.anyValue(),
      LifecycleConfiguration: {
        Rules: [
          Match.objectLike({ AbortIncompleteMultipartUpload: Match.anyValue() }),
          Match.objectLike({ Prefix: 'work/' }),
        ],
      },
    },
  });
  template.hasResource('AWS::S3::BucketPolicy', {
    DeletionPolicy: 'Retain',
    Properties: {
      PolicyDocument: {
        Statement: [Match.objectLike({ Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } })],
      },
    },
  });
});

test('no role may delete anything, or do more than read in the inbox', () => {
  const actions = statements.flatMap(({ Action }) => Action);
  expect(actions.filter((action) => /\*|s3:Delete/.test(action))).toEqual([]);
  const wide = statements.filter(({ Resource }) => /inbox|"\/\*"/.test(JSON.stringify(Resource)));
  expect(wide.map(({ Action }) => Action)).toEqual(['s3:GetObject', 's3:GetObject']);
});

test("the defaults fit a new account's limits", () => {
  template.allResourcesProperties('AWS::Lambda::Function', {
    MemorySize: 3008,
    Runtime: 'nodejs24.x',
    ReservedConcurrentExecutions: Match.absent(),
  });
  template.resourceCountIs('AWS::Lambda::Function', 2);
  template.resourceCountIs('AWS::CloudWatch::Alarm', 1);
  template.allResourcesProperties('AWS::Logs::LogGroup', { RetentionInDays: 30 });
  expect(definition.TimeoutSeconds).toBe(6.5 * 3600);
});

test('every stage with tasks is a Distributed Map that keeps no result, and retries only what may pass', () => {
  for (const { name } of Object.values(PIPELINES)
    .flat()
    .filter((stage) => stage.map)) {
    const state = definition.States[name];
    expect(state).toMatchObject({
      Type: 'Map',
      MaxConcurrency: 8,
      ResultPath: null,
      Catch: [{ Next: 'Report the failure' }],
    });
    expect(state.ItemProcessor.ProcessorConfig).toEqual({ Mode: 'DISTRIBUTED', ExecutionType: 'STANDARD' });
    expect(state.ItemProcessor.States[`${name} task`].Retry).toMatchObject([
      { ErrorEquals: expect.arrayContaining(['InputError']), MaxAttempts: 0 },
      { ErrorEquals: ['Lambda.TooManyRequestsException'], MaxAttempts: 64, JitterStrategy: 'FULL' },
      { ErrorEquals: ['States.ALL'], MaxAttempts: 4, BackoffRate: 2 },
    ]);
  }
});

test("a pipeline's stages have distinct names that can label a Map", () => {
  for (const names of Object.values(PIPELINES).map((stages) => stages.map(({ name }) => name))) {
    expect(names.filter((name, i) => names.indexOf(name) !== i || !/^[a-z-]{1,40}$/.test(name))).toEqual([]);
  }
});

test('takes an existing bucket, a key, and a pinned model', () => {
  const other = synthesize((stack) => ({
    bucket: Bucket.fromBucketName(stack, 'Mine', 'mine'),
    encryptionKey: Key.fromKeyArn(stack, 'Key', 'arn:aws:kms:us-east-1:111111111111:key/k'),
    jobs: { score: { pipeline: 'predict', model: 's3://vault/m.shardwood' } },
  }));
  other.template.resourceCountIs('AWS::S3::Bucket', 0);
  other.template.hasResourceProperties('AWS::Events::Rule', {
    EventPattern: { detail: { object: { key: [{ prefix: 'inbox/' }] } } },
  });
  expect(JSON.stringify(other.statements)).toMatch(/vault\/m\.shardwood/);
  expect(other.statements.filter(({ Action }) => Action.includes('kms:Decrypt'))).toHaveLength(3);
  expect(other.report.violations).toEqual([]);
});

test.each([
  [{ jobs: { 'a/b': { pipeline: 'detect' } } }, /its name must be/],
  [{ jobs: { a: { pipeline: 'guess' } } }, /its pipeline must be one of/],
  [{ jobs: { a: { pipeline: 'detect', rate: 7 } } }, /job "a" is not valid: --rate must be/],
  [{ jobs: { a: { pipeline: 'detect', tress: 7 } } }, /no option "tress"/],
  [{ jobs: { a: { pipeline: 'predict' } } }, /needs a model/],
  [{ jobs: { a: { pipeline: 'predict', follows: 'b' } } }, /follows "b", which is not/],
  [{ maxConcurrency: 0 }, /maxConcurrency must be a whole number from 1/],
  [{ timeout: Duration.days(30) }, /timeout/],
])('%j is refused before it deploys', (props, message) => {
  expect(() => synthesize(() => props)).toThrow(message);
});
