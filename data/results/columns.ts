/** Which columns a result has, and under what names. */
import { InputError, quoted } from '../errors';
import { looseName } from '../tables/options';
import { requireColumn } from '../tables/schema';
import type { Table } from '../tables/table';

export const SOURCE_COLUMNS = ['source_file', 'source_row'];
export const RANK_COLUMN = 'rank';

export interface OutputOptions {
  keep?: string[];
  id?: string[];
  resultPrefix: string;
}

/** The table's columns that are copied to the result, in the table's order. The `--id` columns always are. */
export function keptColumns(
  table: Table,
  { keep = ['all'], id = [], resultPrefix }: OutputOptions,
  results: string[],
): number[] {
  const { columns } = table;
  const named =
    keep.join() === 'all' || keep.join() === 'none' ? [] : keep.map((name) => requireColumn(columns, name, '--keep'));
  const ids = id.map((name) => requireColumn(columns, name, '--id'));
  const kept = [...columns.keys()].filter((i) => keep.join() === 'all' || named.includes(i) || ids.includes(i));
  const taken = new Set([...SOURCE_COLUMNS, ...results].map((name) => looseName(resultPrefix + name)));
  for (const { name, inexact } of kept.map((i) => columns[i])) {
    if (taken.has(looseName(name))) {
      throw new InputError(
        `The input's column ${quoted(name)} has the name of a result column. Rename the results with --result-prefix, such as --result-prefix new_, or leave the column out with --drop ${quoted(name)}.`,
      );
    }
    if (inexact) {
      throw new InputError(
        `Column ${quoted(name)} is a decimal of more than 38 digits, and would lose some in the result. Leave it out with --drop ${quoted(name)}, or name the others with --keep.`,
      );
    }
  }
  return kept;
}
