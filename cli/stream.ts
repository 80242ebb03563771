/** The stream command: on files, as a pipeline, or on a live pipe. */
import { access, constants, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { counted, InputError, messageOf } from '../data/errors';
import { isRemote, storeOf } from '../data/store/store';
import { StreamDetector } from '../data/stream/detector';
import { absolute } from '../data/tables/inputs';
import type { LocalOptions } from '../pipelines/local/job';
import { parseOptions, RUN_OPTIONS } from '../pipelines/options';
import { STREAM_OPTIONS } from '../pipelines/options/stream';
import { readStateFile } from '../pipelines/stages/stream-plan';
import { addCommand, addOutputFlags, runAndPrint } from './commands';
import { addFlags } from './flags';
import { type OutputFlags, printable } from './print';
import { Pipe } from './stream-pipe';

type Flags = LocalOptions & OutputFlags & { state?: string };

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Finds out before any work is done whether the state can be saved after it. */
async function stateLocation(state: string): Promise<string> {
  const location = absolute(state);
  if (isRemote(location)) return location;
  try {
    await mkdir(dirname(location), { recursive: true });
    await access(dirname(location), constants.W_OK);
  } catch (error) {
    throw new InputError(`${location} cannot be used for the state: ${messageOf(error)}.`);
  }
  if ((await stat(location).catch(() => undefined))?.isFile() !== false) return location;
  throw new InputError(`--state must name a file, but ${location} is not one. Try ${location}/state.shardwood.`);
}

async function streamFiles(inputs: string[], flags: Flags): Promise<void> {
  const state = flags.state && (await stateLocation(flags.state));
  await runAndPrint('stream', inputs, { ...flags, state } as Flags);
  if (!state) return;
  const published = `${absolute(flags.out)}/state.shardwood`;
  if (published !== state) await (await storeOf(state)).put(state, await (await storeOf(published)).get(published));
}

/** Runs `work`, which a signal asks to stop early. The signal then takes its course. A second one does not wait. */
async function untilSignal(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  const stop = (signal: NodeJS.Signals): void => controller.abort(signal);
  for (const signal of SIGNALS) process.removeAllListeners(signal).once(signal, stop);
  await work(controller.signal);
  if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason);
}

async function streamPipe({
  out,
  json: _json,
  quiet,
  threads: _threads,
  overwrite: _overwrite,
  ...given
}: Flags): Promise<void> {
  if (out !== undefined)
    throw new InputError('A stream from stdin is answered on stdout. Leave out --out, or name a file as the input.');
  const settings = parseOptions(STREAM_OPTIONS, given);
  const state = settings.state && (await stateLocation(settings.state));
  const saved = state ? await readStateFile(state) : undefined;
  const report = (message: string): void => console.error(`shardwood: ${printable(message)}`);
  const pipe = new Pipe(settings, new StreamDetector(settings, saved, state), report);
  await untilSignal(async (signal) => {
    await pipe.run(process.stdin, process.stdout, signal);
    if (state) await (await storeOf(state)).put(state, pipe.detector.save());
  });
  if (pipe.skipped && !quiet) report(`skipped ${counted(pipe.skipped)} of ${counted(pipe.lines)} lines.`);
}

export function addStreamCommand(program: Command): Command {
  const command = addCommand(program, 'stream', {
    summary: 'score each row from the rows before it, in files or on a live pipe',
    example: 'stream events.csv --out results --state events.state\n  tail -f events.jsonl | shardwood stream -',
  })
    .argument('<input...>', 'files, folders, globs or s3:// URLs; or - for JSON Lines or CSV on stdin')
    .option('--out <DIR>', 'a folder or s3:// prefix for the results (required for files)');
  addFlags(command, STREAM_OPTIONS);
  addFlags(command, RUN_OPTIONS);
  return addOutputFlags(command).action((inputs: string[], flags: Flags) => {
    if (!inputs.includes('-')) return streamFiles(inputs, flags);
    if (inputs.length > 1) throw new InputError('A stream reads either stdin (-) or files, but not both.');
    return streamPipe(flags);
  });
}
