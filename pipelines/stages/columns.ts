/** Gives each of a table's columns its role: by the options, by a sample, or by a model. */
import type { Cells } from '../../data/encoding/batch';
import type { InputColumn } from '../../data/encoding/fields';
import { judgeColumn, type Verdict } from '../../data/encoding/roles';
import type { Profile } from '../../data/encoding/sample';
import { InputError, quoted, quotedList } from '../../data/errors';
import { isNamed, statedType } from '../../data/tables/options';
import { findColumn, requireColumn } from '../../data/tables/schema';
import { type Source, sourcesOf } from '../../data/tables/sources';
import type { Table } from '../../data/tables/table';
import { describeType, isNumeric, isSparse, kindOf } from '../../data/tables/types';
import type { Settings } from '../options';
import { shared } from '../run';

/** The verdict on each source, in order. */
export const VERDICTS = shared<Verdict[]>('verdicts');

const SPARSE_FEATURE: Verdict = { role: 'feature', reason: 'a sparse list of numbers' };

export function labelSource(table: Table, label: string | undefined): Source | undefined {
  if (label === undefined) return undefined;
  const sources = sourcesOf(table);
  const source = sources[requireColumn(sources, label, '--label')];
  if (kindOf(source.type) !== 'other') return source;
  throw new InputError(
    `The label ${quoted(source.name)} is ${source.type}. It must be a number, text, or true or false.`,
  );
}

/** For the pipelines that would otherwise find nothing in an svmlight file but its label. */
export function refuseSparse({ columns }: Table, { ignore }: Settings): void {
  const sparse = columns.find(({ name, type }) => isSparse(type) && !isNamed(ignore, name));
  if (sparse)
    throw new InputError(
      `Column ${quoted(sparse.name)} holds sparse features, which only train can use. Give each feature a column of its own.`,
    );
}

/** The verdict that needs no look at the values, if there is one. */
function statedVerdict(table: Table, source: Source, settings: Settings, label?: Source): Verdict | undefined {
  const column = table.columns[source.column];
  const named = (names?: string[]): boolean => isNamed(names, source.name) || isNamed(names, column.name);
  if (source.name === label?.name) return { role: 'label', reason: 'it holds the known answers' };
  if (named(settings.id)) return { role: 'id', reason: 'it is named by --id' };
  if (named(settings.ignore)) return { role: 'ignored', reason: 'it is named by --ignore' };
  if (column.partition) return { role: 'partition', reason: 'it comes from the names of folders' };
  if (source.type === '"NULL"') return { role: 'empty', reason: 'it has no value' };
  return kindOf(source.type) === 'other'
    ? { role: 'unsupported', reason: `${source.type} cannot be a feature` }
    : undefined;
}

/** The sources that may be features. */
export function candidatesOf(table: Table, settings: Settings): Source[] {
  const label = labelSource(table, settings.label);
  return sourcesOf(table).filter((source) => !statedVerdict(table, source, settings, label));
}

/** The first column of (index, value) pairs that no option rules out. */
export function sparseSource(table: Table, settings: Settings): Source | undefined {
  return sourcesOf(table).find(
    (source) => isSparse(source.type) && statedVerdict(table, source, settings)?.role === 'unsupported',
  );
}

export function matchSparse(table: Table, name: string): Source {
  const sources = sourcesOf(table);
  const source = sources[findColumn(sources, name)];
  if (source && isSparse(source.type)) return source;
  throw new InputError(
    `The model needs the column ${quoted(name)} of indices and values, as an svmlight file has. The input has ${quotedList(sources.map((own) => own.name))}.`,
  );
}

/** `sample` and `profile` are of the candidates. `sparse` is a feature too. Refuses a table with nothing to learn from. */
export function judgeTable(
  table: Table,
  settings: Settings,
  sample: Cells[],
  profile: Profile,
  sparse?: Source,
): Verdict[] {
  const label = labelSource(table, settings.label);
  const sources = sourcesOf(table);
  let next = 0;
  const verdicts = sources.map((source) => {
    const stated = source.name === sparse?.name ? SPARSE_FEATURE : statedVerdict(table, source, settings, label);
    if (stated) return stated;
    const i = next++;
    const { name } = source;
    const whole = { present: profile.present[i], least: profile.least[i], most: profile.most[i] };
    return judgeColumn({ name, cells: sample[i], ...whole, stated: statedType(settings, name) }, table.rows);
  });
  // Identical rows are a fair question, whose answer is that none is strange.
  if (verdicts.some(({ role }) => role === 'feature') || verdicts.some(({ role }) => role === 'constant'))
    return verdicts;
  const reasons = verdicts.slice(0, 8).map(({ reason }, i) => `\n  ${quoted(sources[i].name)}: ${reason}`);
  throw new InputError(
    `The input has no usable column to learn from.${reasons.join('')}\nTo use one all the same, state its type, such as --type NAME=number.`,
  );
}

function canRead(input: InputColumn, type: string): boolean {
  const kind = kindOf(type);
  if (input.kind === 'number') return isNumeric(type) || kind === 'boolean' || kind === 'duration';
  return kind !== 'other' && (input.kind === 'category' || kind !== 'boolean');
}

/** The source for each of a model's columns, matched by name. */
export function matchColumns(table: Table, inputs: readonly InputColumn[]): Source[] {
  const sources = sourcesOf(table);
  const exact = new Map(sources.map((source) => [source.name, source]));
  const matched = inputs.map(({ name }) => exact.get(name) ?? sources[findColumn(sources, name)]);
  const absent = inputs.filter((_, i) => !matched[i]).map(({ name }) => name);
  if (absent.length) {
    throw new InputError(
      `The model needs the column${absent.length > 1 ? 's' : ''} ${quotedList(absent)}, which the input lacks. It has ${quotedList(sources.map(({ name }) => name))}.`,
    );
  }
  return matched.map((source, i) => {
    if (canRead(inputs[i], source.type)) return source;
    if (table.columns[source.column].empty) return { ...source, type: 'DOUBLE', sql: 'NULL' };
    throw new InputError(
      `Column ${quoted(source.name)} is ${describeType(source.type)}, but the model learned it as a ${inputs[i].kind}. Fix the file's values or types.`,
    );
  });
}

/** The verdicts when a saved model decides what is a feature. */
export function modelVerdicts(
  table: Table,
  settings: Settings,
  inputs: readonly InputColumn[],
  label?: Source,
  sparse?: Source,
): Verdict[] {
  const features = new Map(matchColumns(table, inputs).map(({ name }, i) => [name, inputs[i]]));
  return sourcesOf(table).map((source) => {
    if (source.name === sparse?.name) return SPARSE_FEATURE;
    const input = features.get(source.name);
    if (input) return { role: 'feature', reason: `the model reads it as a ${input.kind}` };
    return statedVerdict(table, source, settings, label) ?? { role: 'unused', reason: 'the model does not read it' };
  });
}
