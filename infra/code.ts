/** The functions' code: our bundle, and DuckDB's Linux build for their architecture. It needs no Docker. */
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DockerImage } from 'aws-cdk-lib';
import { Architecture, Code } from 'aws-cdk-lib/aws-lambda';
import { dependencies } from '../package.json';

const NATIVE_FILES = ['duckdb.node', 'libduckdb.so', 'LICENSE'];

function copyDuckDb(name: string, version: string, into: string): void {
  const copyFrom = (folder: string): void => {
    for (const file of NATIVE_FILES)
      copyFileSync(join(folder, file), join(into, file === 'LICENSE' ? 'LICENSE.duckdb' : file));
  };
  const installed = require.resolve
    .paths(name)
    ?.map((modules) => join(modules, name))
    .find((folder) => existsSync(folder));
  if (installed) {
    copyFrom(installed);
    return;
  }
  // npm installs only this host's build unless it is forced.
  const spare = mkdtempSync(join(tmpdir(), 'shardwood-'));
  try {
    execSync(`npm install --prefix . --force --no-save --ignore-scripts --silent ${name}@${version}`, {
      cwd: spare,
      stdio: ['ignore', 2, 2],
    });
    copyFrom(join(spare, 'node_modules', name));
  } finally {
    rmSync(spare, { recursive: true, force: true });
  }
}

const DUCKDB_VERSION = dependencies['@duckdb/node-bindings'];

/** `processor` is `x64` or `arm64`. */
export function copyFunctionCode(processor: string, into: string): void {
  copyFileSync(require.resolve('#handlers'), join(into, 'handlers.js'));
  copyDuckDb(`@duckdb/node-bindings-linux-${processor}`, DUCKDB_VERSION, into);
}

export function functionCode(architecture: Architecture): Code {
  const handlers = require.resolve('#handlers');
  const processor = architecture.name === Architecture.ARM_64.name ? 'arm64' : 'x64';
  const tryBundle = (into: string): boolean => {
    copyFunctionCode(processor, into);
    return true;
  };
  return Code.fromAsset(dirname(handlers), {
    assetHash: `${processor} ${DUCKDB_VERSION}\n${readFileSync(handlers, 'utf8')}`,
    bundling: { image: DockerImage.fromRegistry('unused'), local: { tryBundle } },
  });
}
