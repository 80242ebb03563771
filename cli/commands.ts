/** What the commands have in common. */
import type { Command } from 'commander';
import { type LocalOptions, runLocally } from '../pipelines/local/job';
import { OPTIONS, type PipelineName, RUN_OPTIONS } from '../pipelines/options';
import { addFlags } from './flags';
import { type OutputFlags, printResult } from './print';
import { withProgress } from './progress';

export interface About {
  summary: string;
  example: string;
}

export function addCommand(program: Command, name: string, { summary, example }: About): Command {
  return program.command(name).description(summary).addHelpText('after', `\nExample:\n  shardwood ${example}`);
}

export function addOutputFlags(command: Command): Command {
  return command
    .option('--json', 'print summary.json instead of a summary in words')
    .option('--quiet', 'print no progress, and no summary in words');
}

export async function runAndPrint(
  pipeline: PipelineName,
  inputs: string[],
  { json, quiet, ...options }: LocalOptions & OutputFlags,
): Promise<void> {
  const summary = await withProgress(quiet, (onProgress) => runLocally(pipeline, inputs, { ...options, onProgress }));
  printResult(summary, options.out, { json, quiet });
}

export function addPipelineCommand(program: Command, pipeline: PipelineName, about: About): Command {
  const command = addCommand(program, pipeline, about)
    .argument('<input...>', 'files, folders, globs or s3:// URLs')
    .option('--out <DIR>', 'a folder or s3:// prefix for the results (required)');
  addFlags(command, OPTIONS[pipeline]);
  addFlags(command, RUN_OPTIONS);
  return addOutputFlags(command).action((inputs, options) => runAndPrint(pipeline, inputs, options));
}
