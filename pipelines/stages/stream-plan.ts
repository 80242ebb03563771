/** Settles a stream's settings and columns, from its saved state if it has one. */
import { InputError, quoted, quotedList } from '../../data/errors';
import { LIMITS } from '../../data/limits';
import { storeOf } from '../../data/store/store';
import { hasValue, type Kept } from '../../data/stream/history';
import {
  checkExcluded,
  readState,
  rowsLearned,
  type StreamColumn,
  type StreamSettings,
  type StreamState,
  settleSettings,
} from '../../data/stream/state';
import { absolute } from '../../data/tables/inputs';
import { statedType } from '../../data/tables/options';
import { findColumn } from '../../data/tables/schema';
import { type Source, sourcesOf } from '../../data/tables/sources';
import type { Table } from '../../data/tables/table';
import { describeType, type Kind, kindOf, NULL_TYPE } from '../../data/tables/types';
import type { StreamRunSettings } from '../options/stream';
import { shared, type Task } from '../run';
import { ANOMALY_COLUMNS } from './anomalies';
import { candidatesOf } from './columns';
import { checkOutput } from './scoring';

export interface StreamPlan {
  settings: StreamSettings;
  columns: StreamColumn[];
  /** The table's source for each column. */
  sources: Source[];
  /** What the state had learned before this run. */
  rowsBefore: number;
  previousFile?: string;
}

export const STREAM_PLAN = shared<StreamPlan>('stream-plan');
/** The rows that the state kept. */
export const RESUMED = shared<Kept>('stream-resumed');

/** Undefined when there is no such file yet. */
export async function readStateFile(location: string): Promise<Uint8Array | undefined> {
  const store = await storeOf(location);
  const found = await store.stat(location);
  if (found && found.size > LIMITS.modelBytes)
    throw new InputError(`${location} is too large to be a state: the limit is ${LIMITS.modelBytes >> 20} MB.`);
  return found && store.get(location);
}

/** The columns that may be features. One with no value yet may have some in a later file. */
function freshSources(table: Table, settings: StreamRunSettings): Source[] {
  const columns = table.columns.map((column) => (column.type === NULL_TYPE ? { ...column, type: 'DOUBLE' } : column));
  const sources = candidatesOf({ ...table, columns }, settings);
  if (sources.length || table.rows === 0) return sources;
  throw new InputError(
    `The input has no column to learn from: each of ${quotedList(columns.map(({ name }) => name))} is left out, or cannot be a feature.`,
  );
}

function isNumber(kind: Kind): boolean {
  return kind === 'integer' || kind === 'real' || kind === 'duration';
}

/** The source that gives a saved column's values in the kind that it was learned in. */
function resumedSource(table: Table, source: Source, { name, kind }: StreamColumn): Source {
  const found = kindOf(source.type);
  if (found === kind || (isNumber(found) && isNumber(kind))) return source;
  if (source.type === NULL_TYPE || table.columns[source.column].empty)
    return { ...source, type: 'DOUBLE', sql: 'NULL' };
  if (kind === 'text' && found !== 'other') return { ...source, type: 'VARCHAR', sql: `(${source.sql}::VARCHAR)` };
  throw new InputError(
    `Column ${quoted(name)} is ${describeType(source.type)}, but the state learned it as ${isNumber(kind) ? 'a number' : `another type (${kind})`}. Fix the file's values or types, or start a new state.`,
  );
}

function resumeColumns(
  table: Table,
  settings: StreamRunSettings,
  state: StreamState,
): Pick<StreamPlan, 'columns' | 'sources'> {
  const { label, id = [], ignore = [], drop = [] } = settings;
  checkExcluded(state.columns, [...id, ...ignore, ...drop, ...(label === undefined ? [] : [label])]);
  const all = sourcesOf(table);
  const learned = state.kept.columns.map(hasValue);
  const matched = state.columns.map(({ name }): Source | undefined => all[findColumn(all, name)]);
  const absent = state.columns.filter((_, i) => learned[i] && !matched[i]).map(({ name }) => name);
  if (absent.length) {
    throw new InputError(
      `The state needs the column${absent.length > 1 ? 's' : ''} ${quotedList(absent)}, which the input lacks. It has ${quotedList(all.map(({ name }) => name))}.`,
    );
  }
  const sources = state.columns.map((column, i): Source => {
    const source = matched[i] ?? { name: column.name, type: NULL_TYPE, column: 0, sql: 'NULL' };
    return learned[i] ? resumedSource(table, source, column) : source;
  });
  const columns = state.columns.map((column, i) =>
    learned[i] ? column : { ...column, kind: kindOf(sources[i].type) },
  );
  return { columns, sources };
}

function freshColumns(table: Table, settings: StreamRunSettings): Pick<StreamPlan, 'columns' | 'sources'> {
  const sources = freshSources(table, settings);
  const columns = sources.map(({ name, type }) => ({ name, kind: kindOf(type), stated: statedType(settings, name) }));
  return { columns, sources };
}

export async function planStream(table: Table, { run, settings }: Task<StreamRunSettings>): Promise<void> {
  checkOutput(table, settings, ANOMALY_COLUMNS);
  const location = settings.state && absolute(settings.state);
  const file = location && (await readStateFile(location));
  const saved = file ? readState(file, location) : undefined;
  const resumed = saved && rowsLearned(saved.kept) > 0 ? saved : undefined;
  const kept = resumed?.kept ?? { rowIds: new Float64Array(), columns: [] };
  STREAM_PLAN.save(run, {
    settings: settleSettings(settings, saved?.settings),
    ...(resumed ? resumeColumns(table, settings, resumed) : freshColumns(table, settings)),
    rowsBefore: rowsLearned(kept),
    previousFile: saved?.lastFile,
  });
  RESUMED.save(run, kept);
}
