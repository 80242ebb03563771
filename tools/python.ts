/** Environments for the benchmarks' peers and for LocalStack. They live in .cache/, outside the package. */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

export const ROOT = resolve(__dirname, '..');
export const CACHE = `${ROOT}/.cache`;

/** Installs packages of conda-forge unless that is done already, and returns the environment's bin folder. */
export function condaEnvironment(name: string, packages: string[]): string {
  const folder = `${CACHE}/${name}`;
  if (!existsSync(`${folder}/bin`))
    execFileSync('micromamba', ['create', '-qy', '-p', folder, '-c', 'conda-forge', ...packages], {
      stdio: ['ignore', 2, 2],
    });
  return `${folder}/bin`;
}

/** Installs `requirements` unless that is done already, and returns the environment's bin folder. */
export function environment(name: string, requirements: string, python: () => string = () => 'python3'): string {
  const folder = `${CACHE}/${name}`;
  const wanted = readFileSync(requirements, 'utf8');
  const stamp = `${folder}/requirements.txt`;
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
    console.error(`Installing ${name} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    execFileSync(python(), ['-m', 'venv', folder], { stdio: 'inherit' });
    execFileSync(`${folder}/bin/pip`, ['install', '--quiet', '--requirement', requirements], { stdio: 'inherit' });
    writeFileSync(stamp, wanted);
  }
  return `${folder}/bin`;
}
