/** A whole run on this machine, from a user's paths and options to a published result. */
import { availableParallelism } from 'node:os';
import { InputError } from '../../data/errors';
import { absolute } from '../../data/tables/inputs';
import { type PipelineName, parseOptions, RUN_OPTIONS, type Settings, settingsFor } from '../options';
import { Run } from '../run';
import { type Summary, writeSummary } from '../summary';
import { Destination, removeFolder } from './destination';
import { runStages, type Watch } from './engine';

export interface LocalOptions extends Watch {
  /** A folder, or an `s3://` prefix, for the results. */
  out: string;
  /** @default all cores */
  threads?: number;
  /** Replace an earlier result in `out`. */
  overwrite?: boolean;
}

const unfinished = new Set<string>();

/** For a signal handler: removes the scratch files of every run under way. */
export function removeScratch(): void {
  for (const staging of unfinished) removeFolder(staging);
}

/** Removes a folder when `use` ends, however it ends. */
export async function usingScratch<T>(folder: string, use: () => Promise<T>): Promise<T> {
  unfinished.add(folder);
  try {
    return await use();
  } finally {
    removeFolder(folder);
    unfinished.delete(folder);
  }
}

/** The system's refusals that only the user can mend. */
function explain(error: Error, out: string): Error {
  const { code = '', path } = error as NodeJS.ErrnoException;
  if (/no space left|quota exceeded|file too large/i.test(error.message)) {
    return new InputError(
      `The disk has no room for the results in ${out}. Free some space, or copy fewer columns with --keep.`,
    );
  }
  return code === 'EACCES' || code === 'EPERM' ? new InputError(`${path}: permission denied.`) : error;
}

/** Opens a folder for results. However `fill` ends, no scratch file is left. */
export async function withDestination<T>(
  out: string,
  reads: string[],
  overwrite: boolean | undefined,
  fill: (destination: Destination) => Promise<T>,
): Promise<T> {
  const destination = await Destination.open(absolute(out), reads, overwrite);
  return usingScratch(destination.staging, () => fill(destination)).catch(async (thrown: Error) => {
    const error = explain(thrown, out);
    await destination.fail(error).catch(() => undefined);
    throw error;
  });
}

export async function runLocally(
  pipeline: PipelineName,
  paths: readonly string[],
  options: LocalOptions,
): Promise<Summary> {
  const started = performance.now();
  const { out, threads: _threads, overwrite: _overwrite, onProgress, signal, ...given } = options;
  const { threads = availableParallelism(), overwrite } = parseOptions(RUN_OPTIONS, options);
  const settings: Settings = settingsFor(pipeline, given);
  if (!out) throw new InputError('Name a folder for the results with --out.');
  if (paths.length === 0 || paths.includes(''))
    throw new InputError('Name an input: a file, a folder, a glob or an s3:// URL.');
  const inputs = paths.map(absolute);
  settings.model &&= absolute(settings.model);
  const models = settings.model ? [settings.model, `${settings.model}/model.shardwood`] : [];
  return withDestination(out, [...inputs, ...models], overwrite, async (destination) => {
    const { staging, result } = destination;
    const run = new Run(
      { pipeline, settings, inputs, out: result, work: `${staging}/work` },
      `${staging}/temp`,
      threads,
    );
    const stages = await runStages(run, { onProgress, signal });
    const summary = await writeSummary(run, { stages, seconds: Math.round(performance.now() - started) / 1000 });
    await destination.commit();
    return summary;
  });
}
