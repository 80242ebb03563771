/** Fits a model on rows in memory. They pass through a temporary file, so that one pipeline serves both uses. */
import { createWriteStream, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { pipeline as pipe } from 'node:stream/promises';
import { InputError } from '../data/errors';
import { batches } from '../data/parallel';
import { type LocalOptions, runLocally, usingScratch } from '../pipelines/local/job';
import type { PipelineName } from '../pipelines/options';
import type { Summary } from '../pipelines/summary';
import { type LoadedModel, loadModel } from './model';

/** JSON has no place for these, but their text is read as they are. */
function spell(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
}

export function fitRows(
  pipeline: PipelineName,
  rows: readonly object[],
  options: Omit<LocalOptions, 'out'>,
): Promise<LoadedModel & { summary: Summary }> {
  if (rows.length === 0) throw new InputError('There are no rows, and fitting a model takes at least two.');
  const folder = mkdtempSync(`${tmpdir()}/shardwood-`);
  return usingScratch(folder, async () => {
    const lines = function* (): Generator<string> {
      for (const some of batches(rows, 1000)) yield some.map((row) => `${JSON.stringify(row, spell)}\n`).join('');
    };
    await pipe(lines, createWriteStream(`${folder}/rows`));
    const settings = { keep: ['none'], ...options, out: `${folder}/out` };
    const summary = await runLocally(pipeline, [`${folder}/rows`], settings);
    return { ...loadModel(`${folder}/out/model.shardwood`), summary };
  });
}
