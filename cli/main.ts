#!/usr/bin/env node
import { CommanderError } from 'commander';
import { isInputError } from '../data/errors';
import { removeScratch } from '../pipelines/local/job';
import { printable } from './print';
import { createProgram } from './program';

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.once(signal, () => {
    removeScratch();
    process.kill(process.pid, signal);
  });
}

// The SDK's notice about its future releases does not apply to the one that is locked here.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

createProgram()
  .parseAsync()
  .catch((error: Error) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode && 2;
    } else if (isInputError(error) || error.name === 'RunFailed') {
      console.error(`shardwood: ${error.message.split('\n').map(printable).join('\n')}`);
      process.exitCode = isInputError(error) ? 2 : 1;
    } else {
      console.error(`shardwood: this is a fault in Shardwood, not in your input.\n${error.stack ?? error}`);
      process.exitCode = 1;
    }
  });
