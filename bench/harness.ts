/** What the benchmarks share: the peers, timing, and the printing of results. */
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { alignColumns } from '../cli/print';
import { CACHE, environment, ROOT } from '../tools/python';

export const WORK = `${CACHE}/bench`;
mkdirSync(WORK, { recursive: true });

export interface Measured {
  seconds: number;
  megabytes?: number;
}

/** Gives the commands that run scripts of bench/peers in a Python environment, which has `<name>.txt`'s packages. */
export function peersIn(name: string): (script: string, ...args: (string | number)[]) => string[] {
  return (script, ...args) => {
    const bin = environment(`peers-${name}`, `${ROOT}/bench/peers/${name}.txt`);
    return [`${bin}/python`, `${ROOT}/bench/peers/${script}`, ...args.map(String)];
  };
}

export const peer = peersIn('scikit-learn');

export function shardwood(...args: (string | number)[]): string[] {
  return [process.execPath, `${ROOT}/dist/cli.js`, ...args.map(String)];
}

/** Runs a command, and parses what it prints. */
export function json<T>([command, ...args]: string[]): T {
  // These two, where a machine sets them, hold numpy to an older and slower kernel.
  const { OPENBLAS_CORETYPE: _type, OPENBLAS_L2_SIZE: _size, ...env } = process.env;
  return JSON.parse(
    execFileSync(command, args, { env, encoding: 'utf8', maxBuffer: 1 << 28, stdio: ['ignore', 'pipe', 'inherit'] }) ||
      'null',
  );
}

export function measure(command: string[]): Measured {
  return json(peer('measure.py', ...command));
}

/** Takes turns among the contenders, and gives each one's median run. */
export function race(rounds: number, contenders: (() => Measured)[]): Measured[] {
  const runs = Array.from({ length: rounds }, () => contenders.map((run) => run()));
  return contenders.map((_, i) => runs.map((round) => round[i]).sort((a, b) => a.seconds - b.seconds)[rounds >> 1]);
}

export function printTable(title: string, rows: string[][]): void {
  console.log(`\n${title}\n${alignColumns(rows).join('\n')}`);
}

export function machine(): string {
  return `${availableParallelism()} cores of ${cpus()[0].model.trim()}, Node ${process.versions.node}`;
}
