#!/usr/bin/env node
import { database } from '../data/duckdb/database';
import { isInputError } from '../data/errors';
import { printable } from './print';

// The SDK's notice about its future releases does not apply to the one that is locked here.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

async function main(): Promise<void> {
  // DuckDB opens in another thread while the rest of the program loads.
  if (process.argv.some((word) => word.startsWith('--out'))) database();
  const { createProgram } = await import('./program');
  const { removeScratch } = await import('../pipelines/local/job');
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      removeScratch();
      process.kill(process.pid, signal);
    });
  }
  const { CommanderError } = await import('commander');
  await createProgram()
    .parseAsync()
    .catch((error) => {
      if (!(error instanceof CommanderError)) throw error;
      process.exitCode = error.exitCode && 2;
    });
}

main().catch((error: Error) => {
  if (isInputError(error) || error.name === 'RunFailed') {
    console.error(`shardwood: ${error.message.split('\n').map(printable).join('\n')}`);
    process.exitCode = isInputError(error) ? 2 : 1;
  } else {
    console.error(`shardwood: this is a fault in Shardwood, not in your input.\n${error.stack ?? error}`);
    process.exitCode = 1;
  }
});
