/** The library. The pipelines, and DuckDB with them, are loaded only when one is run. */
import type { Inspection, InspectOptions } from '../pipelines/local/inspect';
import type { LocalOptions } from '../pipelines/local/job';
import type { OptionsOf, PipelineName } from '../pipelines/options';
import type { Summary } from '../pipelines/summary';
import type { LoadedModel } from './model';

export { InputError } from '../data/errors';
export { StreamDetector, type StreamOptions, type StreamResult } from '../data/stream/detector';
export type { Progress } from '../pipelines/local/engine';
export { type LoadedModel, loadModel, type Reason, type RowResult } from './model';
export type { Inspection, Summary };

/** Files, folders, globs or `s3://` URLs. */
export type Input = string | readonly string[];
export type Options<P extends PipelineName> = OptionsOf<P> & LocalOptions;

async function run(pipeline: PipelineName, input: Input, options: LocalOptions): Promise<Summary> {
  // DuckDB opens in another thread while the pipelines load.
  (await import('../data/duckdb/database')).database();
  return (await import('../pipelines/local/job')).runLocally(pipeline, [input].flat(), options);
}

/** Finds the anomalies in a table, and saves the model. */
export function detect(input: Input, options: Options<'detect'>): Promise<Summary> {
  return run('detect', input, options);
}

/** Learns to predict a column of classes, and saves the model. */
export function train(input: Input, options: Options<'train'> & { label: string }): Promise<Summary> {
  return run('train', input, options);
}

/** Applies a saved model to a table. */
export function predict(input: Input, options: Options<'predict'> & { model: string }): Promise<Summary> {
  return run('predict', input, options);
}

/** Scores each row of a table from the rows before it. */
export function stream(input: Input, options: Options<'stream'>): Promise<Summary> {
  return run('stream', input, options);
}

/** Says how a table would be read, and writes nothing. */
export async function inspect(input: Input, options: InspectOptions = {}): Promise<Inspection> {
  return (await import('../pipelines/local/inspect')).inspect([input].flat(), options);
}

/** Fits a model on objects in memory. */
export async function fit<P extends 'detect' | 'train'>(
  pipeline: P,
  rows: readonly object[],
  options?: Omit<Options<P>, 'out'>,
): Promise<LoadedModel & { summary: Summary }> {
  return (await import('./fit')).fitRows(pipeline, rows, options ?? {});
}
