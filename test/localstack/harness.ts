import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { clientVariables, deploy, startProcess, stop } from '../../tools/localstack';
import { fresh } from '../support';

function freePort() {
  return new Promise((resolve) => {
    const probe = createServer().listen(0, '127.0.0.1', () => {
      const { port } = probe.address();
      probe.close(() => resolve(port));
    });
  });
}

export async function until(find, seconds = 120) {
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await sleep(250)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${find}`);
}

/** Starts LocalStack and deploys the real stack. The result is filled in before the first test. */
export function useLocalStack(settings) {
  const server = { folder: fresh('server') };
  const cloud = { server };
  beforeAll(async () => {
    server.port = await freePort();
    Object.assign(process.env, clientVariables(server.port));
    await startProcess(server, { NODE_OPTIONS: `--require ${JSON.stringify(require.resolve('./hook.cjs'))}` });
    const { BucketName, StateMachineArn } = deploy(server, settings);
    // These make their clients as they load, so they must come after the endpoint is set.
    const [{ s3Store, upload }, client, sdk] = [
      require('../../data/store/s3'),
      require('../../pipelines/cloud/client'),
      require('@aws-sdk/client-sfn'),
    ];
    const sfn = new sdk.SFN({});
    const target = { bucket: BucketName, stateMachineArn: StateMachineArn };
    const root = `s3://${BucketName}`;
    const executions = () => client.listExecutions(target, 1000);

    /** The executions that `act` starts, once they have ended. */
    async function runsOf(act, count = 1) {
      const earlier = new Set(await executions());
      await act();
      return until(async () => {
        const runs = await Promise.all((await executions()).filter((arn) => !earlier.has(arn)).map(client.describeRun));
        return runs.length >= count && runs.every((run) => run.status !== 'running') && runs;
      }, 280);
    }

    Object.assign(cloud, {
      ...target,
      root,
      sfn,
      s3: s3Store,
      upload,
      executions,
      runsOf,
      drop: async (key, path) => (await runsOf(() => upload(`${root}/inbox/${key}`, path)))[0],
      text: async (location) => Buffer.from(await s3Store.get(location)).toString(),
      json: async (location) => JSON.parse(await cloud.text(location)),
      names: async (folder) => (await s3Store.list(folder)).map(({ location }) => location.slice(folder.length + 1)),
      history: async (executionArn) => (await sfn.getExecutionHistory({ executionArn })).events,
      calls: () => readFileSync(`${server.folder}/calls`, 'utf8').trim().split('\n').map(JSON.parse),
      template: JSON.parse(readFileSync(`${server.folder}/cdk.out/Shardwood.template.json`, 'utf8')),

      /** A call to a service that has no SDK client here. */
      async call(service, path, init) {
        const authorization = `AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/${service}/aws4_request, SignedHeaders=host, Signature=0`;
        const response = await fetch(`http://127.0.0.1:${server.port}${path}`, {
          ...init,
          headers: { authorization, ...init?.headers },
        });
        return JSON.parse((await response.text()) || '{}');
      },
    });
  }, 900_000);
  return { cloud, close: () => stop(server) };
}
