/** `npm run localstack` starts LocalStack, deploys, and submits examples. `npm run localstack:stop` ends it. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import {
  clientEnvironment,
  clientVariables,
  deploy,
  hasDocker,
  isUp,
  startContainer,
  startProcess,
  stop,
} from '../tools/localstack';
import { CACHE } from '../tools/python';
import { toCsv, transactions } from './transactions';

const server = { port: Number(process.env.LOCALSTACK_PORT ?? 4566), folder: `${CACHE}/localstack-server` };

/** Small shards, so that even this table fans out. */
const JOBS = {
  payments: { pipeline: 'detect', id: ['transaction_id'], label: 'planted', shardRows: 25_000 },
  categories: { pipeline: 'train', label: 'category', ignore: ['planted'], shardRows: 25_000 },
  sort: { pipeline: 'predict', follows: 'categories' },
};

function shardwood(command: string): void {
  console.log(`\n$ shardwood ${command}\n`);
  execFileSync(process.execPath, ['dist/cli.js', ...command.split(' ')], {
    env: clientEnvironment(server.port),
    stdio: 'inherit',
  });
}

async function start(): Promise<void> {
  stop(server);
  if (await isUp(server.port))
    throw new Error(`Another LocalStack has port ${server.port}. Stop it, or set LOCALSTACK_PORT.`);
  console.log('Starting LocalStack');
  await (hasDocker() ? startContainer(server) : startProcess(server));
  console.log('Deploying');
  const { BucketName } = deploy(server, { jobs: JOBS, maxConcurrency: 4 });
  mkdirSync('shardwood-demo', { recursive: true });
  writeFileSync('shardwood-demo/transactions.csv', toCsv(transactions(100_000)));
  writeFileSync('shardwood-demo/new.csv', toCsv(transactions(50_000, { seed: 1 })));
  for (const job of ['payments', 'categories']) shardwood(`submit ${job} shardwood-demo/transactions.csv`);
  shardwood('submit sort shardwood-demo/new.csv');
  shardwood('status');
  const exports = Object.entries(clientVariables(server.port)).map(([name, value]) => `${name}=${value}`);
  console.log(
    `\nLocalStack is still running, with the bucket ${BucketName}. To use it from a shell:\n\n  export ${exports.join(' ')}\n\nStop it with: npm run localstack:stop`,
  );
}

if (process.argv[2] === 'stop') {
  console.log(stop(server) ? 'Stopped LocalStack.' : 'LocalStack was not running.');
} else {
  start().catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
