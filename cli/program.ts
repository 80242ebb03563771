import { Command } from 'commander';
import { version } from '../package.json';
import { type LocalOptions, runLocally } from '../pipelines/local/job';
import { OPTIONS, type PipelineName, RUN_OPTIONS } from '../pipelines/options';
import { addFlags } from './flags';
import { type OutputFlags, printResult } from './print';
import { withProgress } from './progress';

const COMMANDS: Record<PipelineName, { summary: string; example: string }> = {
  detect: {
    summary: 'find the anomalies in a table, and save the model',
    example: 'detect transactions.csv --out results --id transaction_id',
  },
  predict: {
    summary: 'apply a saved model to a table',
    example: 'predict today.parquet --model results/model.shardwood --out today',
  },
};

function addCommand(
  program: Command,
  usage: string,
  { summary, example }: { summary: string; example: string },
): Command {
  return program.command(usage).description(summary).addHelpText('after', `\nExample:\n  shardwood ${example}`);
}

function addOutputFlags(command: Command): Command {
  return command
    .option('--json', 'print summary.json instead of a summary in words')
    .option('--quiet', 'print no progress, and no summary in words');
}

export function createProgram(): Command {
  const program = new Command('shardwood')
    .description('Anomaly scores and class predictions for tables.')
    .version(version)
    .exitOverride();
  for (const pipeline of Object.keys(COMMANDS) as PipelineName[]) {
    const command = addCommand(program, pipeline, COMMANDS[pipeline])
      .argument('<input...>', 'files, folders, globs or s3:// URLs')
      .requiredOption('--out <DIR>', 'a folder or s3:// prefix for the results');
    addOutputFlags(addFlags(addFlags(command, OPTIONS[pipeline]), RUN_OPTIONS)).action(
      async (inputs: string[], { json, quiet, ...options }: LocalOptions & OutputFlags) => {
        const summary = await withProgress(quiet, (onProgress) =>
          runLocally(pipeline, inputs, { ...options, onProgress }),
        );
        printResult(summary, options.out, { json, quiet });
      },
    );
  }
  return program;
}
