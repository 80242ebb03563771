/** What the benchmarks share: the peers, timing, and the printing of results. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { alignColumns } from '../cli/print';
import { counted } from '../data/errors';
import { CACHE, environment, ROOT } from '../tools/python';

export const WORK = `${CACHE}/bench`;
mkdirSync(WORK, { recursive: true });

export interface Measured {
  seconds: number;
  megabytes?: number;
  ending?: 'done' | 'capped' | 'failed';
}

/** Gives the commands that run scripts of bench/peers in a Python environment, which has `<name>.txt`'s packages. */
export function peersIn(name: string): (script: string, ...args: (string | number)[]) => string[] {
  return (script, ...args) => {
    const bin = environment(`peers-${name}`, `${ROOT}/bench/peers/${name}.txt`);
    return [`${bin}/python`, `${ROOT}/bench/peers/${script}`, ...args.map(String)];
  };
}

export const python = peersIn('matrix');

/** Fetches a jar through Maven, unless that is done already, and returns its path. */
export function mavenJar(group: string, artifact: string, version: string): string {
  const jar = `${CACHE}/jars/${artifact}-${version}.jar`;
  const wanted = [`-Dartifact=${group}:${artifact}:${version}`, `-DoutputDirectory=${CACHE}/jars`];
  if (!existsSync(jar)) execFileSync('mvn', ['-q', 'dependency:copy', ...wanted]);
  return jar;
}

export function shardwood(...args: (string | number)[]): string[] {
  return [process.execPath, `${ROOT}/dist/cli.js`, ...args.map(String)];
}

/** Runs a command, and parses what it prints. */
export function json<T>([command, ...args]: string[]): T {
  // Where a machine sets them, the first two hold numpy to a slower kernel, and the last slows Node's start.
  const { OPENBLAS_CORETYPE: _type, OPENBLAS_L2_SIZE: _size, NODE_EXTRA_CA_CERTS: _trusted, ...env } = process.env;
  return JSON.parse(
    execFileSync(command, args, { env, encoding: 'utf8', maxBuffer: 1 << 28, stdio: ['ignore', 'pipe', 'inherit'] }) ||
      'null',
  );
}

/** Runs a command for at most `cap` seconds. */
export function measure(command: string[], cap = 3600): Measured {
  return json(python('measure.py', cap, ...command));
}

export function median(runs: Measured[]): Measured {
  return runs.toSorted((a, b) => a.seconds - b.seconds)[runs.length >> 1];
}

/** To three digits. */
export function figure(value: number): string {
  return value >= 100 ? counted(Math.round(value)) : value.toPrecision(value < 1 ? 2 : 3);
}

/** A row of a Markdown table. */
export function printRow(cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printTable(title: string, rows: string[][]): void {
  console.log(`\n${title}\n${alignColumns(rows).join('\n')}`);
}

export function machine(): string {
  return `${availableParallelism()} cores of ${cpus()[0].model.trim()}, Node ${process.versions.node}`;
}
