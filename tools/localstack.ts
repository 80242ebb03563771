/** Starts and stops LocalStack on loopback, and deploys the stack to it. */
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { delimiter } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CACHE, condaEnvironment, environment, ROOT } from './python';

const PROFILE = `${ROOT}/infra/localstack`;
/** Python 3.13 for LocalStack, and the Node version that Lambda has. */
const RUNTIMES_NAME = 'localstack-runtimes';
const RUNTIMES = `${CACHE}/${RUNTIMES_NAME}`;

export interface Server {
  port: number;
  /** Holds its state, its log and its process id. */
  folder: string;
}

/** With these, no SDK or CDK call can reach real AWS, a metadata address or telemetry. */
export function clientVariables(port: number): Record<string, string> {
  const endpoint = `http://127.0.0.1:${port}`;
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_REGION: 'us-east-1',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    CDK_DISABLE_VERSION_CHECK: 'true',
  };
}

export function clientEnvironment(port: number): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('AWS_'));
  return { ...Object.fromEntries(inherited), ...clientVariables(port) };
}

function works(command: string, ...args: string[]): boolean {
  return spawnSync(command, args, { stdio: 'ignore' }).status === 0;
}

export function hasDocker(): boolean {
  return works('docker', 'info');
}

function findPython(): string {
  if (works('micromamba', '--version')) condaEnvironment(RUNTIMES_NAME, ['python=3.13', 'nodejs=24']);
  const python = [`${RUNTIMES}/bin/python`, 'python3.13'].find((command) => works(command, '--version'));
  if (!python) throw new Error('LocalStack needs Docker, or else Python 3.13 or micromamba on the PATH.');
  return python;
}

/** The bin folder of LocalStack and cfn-lint. */
export function installLocalStack(): string {
  return environment('localstack', `${PROFILE}/requirements.txt`, findPython);
}

export async function isUp(port: number): Promise<boolean> {
  const response = await fetch(`http://127.0.0.1:${port}/_localstack/health`).catch(() => undefined);
  return response?.ok ?? false;
}

async function waitUntilUp({ port, folder }: Server, hasEnded = (): boolean => false): Promise<void> {
  for (let tries = 0; !(await isUp(port)); tries++) {
    if (tries === 600 || hasEnded()) throw new Error(`LocalStack did not start. Its log is ${folder}/log.`);
    await sleep(200);
  }
}

function compose(port: number, ...args: string[]): void {
  const env = { ...process.env, LOCALSTACK_PORT: String(port) };
  execFileSync('docker', ['compose', '-p', 'shardwood', '-f', `${PROFILE}/compose.yaml`, ...args], {
    env,
    stdio: 'inherit',
  });
}

export async function startContainer(server: Server): Promise<void> {
  compose(server.port, 'up', '-d');
  mkdirSync(server.folder, { recursive: true });
  writeFileSync(`${server.folder}/container`, '');
  await waitUntilUp(server);
}

/** `more` is added to the server's environment. Its functions inherit `NODE_OPTIONS`. */
export async function startProcess(server: Server, more: Record<string, string> = {}): Promise<void> {
  if (process.platform !== 'linux')
    throw new Error("Without Docker, LocalStack runs the functions' Linux build on this machine, so it must be Linux.");
  const { port, folder } = server;
  const bin = installLocalStack();
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(`${folder}/tmp`, { recursive: true });
  const env = {
    ...clientEnvironment(port),
    PATH: [bin, `${RUNTIMES}/bin`, process.env.PATH].join(delimiter),
    PYTHONPATH: PROFILE,
    TMPDIR: `${folder}/tmp`,
    FILESYSTEM_ROOT: folder,
    GATEWAY_LISTEN: `127.0.0.1:${port}`,
    LOCALSTACK_HOST: `127.0.0.1:${port}`,
    API_ENDPOINT: `http://127.0.0.1:${port}/_none`,
    LAMBDA_RUNTIME_EXECUTOR: 'process',
    DNS_ADDRESS: '0',
    DISABLE_EVENTS: '1',
    SKIP_SSL_CERT_DOWNLOAD: '1',
    OVERRIDE_IN_DOCKER: '0',
    DOCKER_BRIDGE_IP: '127.0.0.1',
    DOCKER_CMD: 'false',
    ...more,
  };
  const log = openSync(`${folder}/log`, 'w');
  const child = spawn(`${bin}/python`, [`${PROFILE}/launch.py`], {
    env,
    cwd: folder,
    detached: true,
    stdio: ['ignore', log, log],
  });
  writeFileSync(`${folder}/pid`, String(child.pid));
  child.unref();
  await waitUntilUp(server, () => child.exitCode !== null);
}

/** Stops only what `start…` started, and removes its data. Returns whether there was anything. */
export function stop({ port, folder }: Server): boolean {
  if (!existsSync(folder)) return false;
  if (existsSync(`${folder}/container`)) compose(port, 'down');
  const pid = existsSync(`${folder}/pid`) && Number(readFileSync(`${folder}/pid`, 'utf8'));
  // After a reboot the id may be someone else's.
  if (
    pid &&
    existsSync(`/proc/${pid}`) &&
    readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(`${PROFILE}/launch.py`)
  )
    process.kill(-pid, 'SIGKILL');
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  return true;
}

/** Deploys the real stack with the CDK's own command, and returns its outputs. */
export function deploy({ port, folder }: Server, settings: object): { BucketName: string; StateMachineArn: string } {
  const cdk = (...args: string[]): void => {
    const common = ['--no-notices', '--output', `${folder}/cdk.out`, '-c', `shardwood=${JSON.stringify(settings)}`];
    const { status, stderr } = spawnSync(process.execPath, [require.resolve('aws-cdk/bin/cdk'), ...args, ...common], {
      cwd: ROOT,
      env: clientEnvironment(port),
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(`cdk ${args[0]} failed:\n${stderr}`);
  };
  cdk('bootstrap', 'aws://000000000000/us-east-1');
  cdk('deploy', '--require-approval', 'never', '--outputs-file', `${folder}/outputs.json`);
  return JSON.parse(readFileSync(`${folder}/outputs.json`, 'utf8')).Shardwood;
}
