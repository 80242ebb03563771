/** What the stages that write results need from a pipeline, whatever its model. */

import type { Output } from '../../data/duckdb/chunk';
import type { ValueType } from '../../data/duckdb/database';
import type { Cells } from '../../data/encoding/batch';
import type { Predictions } from '../../data/model/classes';
import type { Source } from '../../data/tables/sources';
import type { Settings } from '../options';
import type { Run, Task } from '../run';
import type { Findings } from '../summary';
import type { Tally } from './tally';

export interface Judged {
  /** What ranks the rows: from 0 to 1, or NaN for a row with no score. */
  scores: Float64Array;
  flags: Uint8Array;
  /** For each source, how many of its values the model does not know. */
  unseen?: ArrayLike<number>;
  /** Set by a classifier. */
  classes?: Predictions;
  /** Fills a struct of the result columns. */
  write(output: Output): void;
}

/** Judges a shard's rows, a batch at a time and in order. `isFlagged` overrides the model's own threshold. */
export type Judge = (
  batch: Cells[],
  rowIds: Float64Array,
  isFlagged?: (score: number, row: number) => boolean,
) => Judged;

export interface ResultColumns {
  types: Record<string, ValueType>;
  /** The columns that flag and rank a row. */
  flag: string;
  score: string;
  /** SQL for a result column, from the value that the judge wrote. Without it the value is copied. */
  select?: Record<string, (value: string) => string>;
  /** SQL that tells from the `flag` column whether a row is flagged, if that is not a boolean. */
  flagWhen?(value: string): string;
}

export interface Scorer<S extends Settings = Settings> {
  /** What the judge reads, the column of known answers, and the columns that it writes. */
  plan(run: Run<S>): Promise<{ sources: Source[]; label?: Source; results: ResultColumns }>;
  judge(task: Task<S>, shard: number): Promise<Judge>;
  /** The pipeline's own part of the summary. Its warnings are added to the table's. */
  findings(task: Task<S>, tally: Tally, label?: Source): Promise<Partial<Findings>>;
}
