/** How a run's results are laid out. */
import { counted, InputError } from '../../data/errors';
import { LIMITS } from '../../data/limits';
import type { AlertShape } from '../../data/results/alerts';
import { keptColumns, SOURCE_COLUMNS } from '../../data/results/columns';
import type { Source } from '../../data/tables/sources';
import type { Table } from '../../data/tables/table';
import type { Settings } from '../options';
import type { Run } from '../run';
import type { ResultColumns, Scorer } from './judge';
import { TABLE } from './plan';

export interface Scoring {
  table: Table;
  sources: Source[];
  label?: Source;
  kept: number[];
  results: ResultColumns;
  shape: AlertShape;
}

/** Refuses options that the result could not follow, and returns the kept columns. */
export function checkOutput(table: Table, settings: Settings, results: ResultColumns): number[] {
  const { top = 0 } = settings;
  if (top > LIMITS.top && top < table.rows)
    throw new InputError(`--top is ${counted(top)}, and the limit is ${counted(LIMITS.top)}.`);
  return keptColumns(table, settings, Object.keys(results.types));
}

/** A large forest, or a stream with a long window, can take minutes for a shard. */
export function scoresBriefly({ job }: Run): boolean {
  return job.pipeline === 'detect';
}

export function scoringOf<S extends Settings>(run: Run<S>, scorer: Scorer<S>): Promise<Scoring> {
  return run.once('scoring', async () => {
    const { settings } = run.job;
    const [table, { sources, label, results }] = await Promise.all([TABLE.load(run), scorer.plan(run)]);
    const kept = checkOutput(table, settings, results);
    const own = [...SOURCE_COLUMNS, ...Object.keys(results.types)];
    const names = [...kept.map((i) => table.columns[i].name), ...own.map((name) => settings.resultPrefix + name)];
    const field = (name: string): string => `f${kept.length + own.indexOf(name)}`;
    const rowBytes = 16 * own.length + (kept.length ? table.bytes / Math.max(1, table.rows) : 0);
    return {
      table,
      sources,
      label,
      kept,
      results,
      shape: { names, flag: (results.flagWhen ?? String)(field(results.flag)), score: field(results.score), rowBytes },
    };
  });
}
