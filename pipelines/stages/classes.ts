/** The result columns and findings of the pipelines that predict classes. */
import { reportClasses } from '../../algorithms/metrics/classes';
import type { Output } from '../../data/duckdb/chunk';
import { literal } from '../../data/duckdb/sql';
import { foldText } from '../../data/encoding/batch';
import { countUnseen, FieldReader } from '../../data/encoding/fields';
import { counted, quoted, quotedList } from '../../data/errors';
import type { Rows } from '../../data/model/anomalies';
import { decide, decisionOf, type ModelHead } from '../../data/model/classes';
import { distinctNames } from '../../data/tables/schema';
import type { Source } from '../../data/tables/sources';
import type { Table } from '../../data/tables/table';
import type { Settings } from '../options';
import type { Findings } from '../summary';
import { matchColumns, matchSparse } from './columns';
import type { Judge, ResultColumns } from './judge';
import type { Tally } from './tally';

const MOST_PROBABILITIES = 32;

/** A label as its classes are read. Long whole numbers pass as text, since doubles would run them together. */
export function classSource(label: Source): Source {
  return /BIGINT|HUGEINT|, ?0\)$/.test(label.type)
    ? { ...label, type: 'VARCHAR', sql: `(${label.sql}::VARCHAR)` }
    : label;
}

function probabilityNames(classes: readonly string[]): string[] {
  if (classes.length > MOST_PROBABILITIES) return [];
  const safe = (name: string): string =>
    name
      .replace(/^-(?=\d)/, 'minus_')
      .replace(/\W+/g, '_')
      .slice(0, 64);
  return distinctNames(classes.map((name) => `probability_${safe(name)}`));
}

/** The judge writes a class's number, and SQL makes that a value of the label's own type. */
export function classColumns(
  { classes, labelType }: Pick<ModelHead, 'classes' | 'labelType'>,
  positive: number,
): ResultColumns {
  const values = classes.map((name) => `TRY_CAST(${literal(name)} AS ${labelType})`);
  const names = ['prediction', 'confidence', ...probabilityNames(classes)];
  return {
    types: Object.fromEntries(names.map((name) => [name, 'DOUBLE'])),
    flag: 'prediction',
    score: 'confidence',
    select: { prediction: (code) => `[${values.join(', ')}][${code}::INTEGER + 1]` },
    flagWhen: (prediction) => (positive < 0 ? 'false' : `${prediction} = ${values[positive]}`),
  };
}

export function featureSources(
  table: Table,
  { columns, sparse }: { columns: ModelHead['columns']; sparse?: { name: string } },
): Source[] {
  return [...matchColumns(table, columns), ...(sparse ? [matchSparse(table, sparse.name)] : [])];
}

export function classPlan(
  table: Table,
  model: ModelHead,
  settings: Settings,
  label?: Source,
): { sources: Source[]; label?: Source; results: ResultColumns } {
  const results = classColumns(model, decisionOf(model, settings).positive);
  return { sources: featureSources(table, model), label: label && classSource(label), results };
}

export function classJudge(
  model: ModelHead,
  settings: Settings,
  vote: (rows: Rows, rowIds: Float64Array) => Float64Array,
): Judge {
  const reader = new FieldReader(model.columns);
  const decision = decisionOf(model, settings);
  const count = model.classes.length;
  return (batch, rowIds, isFlagged) => {
    const values = reader.read(batch);
    const classes = decide(model.classes, vote({ count: rowIds.length, batch, values }, rowIds), decision, isFlagged);
    const write = (output: Output): void => {
      output.field(0).setNumbers(classes.predicted);
      output.field(1).setNumbers(classes.confidence);
      const own = new Float64Array(rowIds.length);
      for (let c = 0; c < count && count <= MOST_PROBABILITIES; c++) {
        for (let row = 0; row < own.length; row++) own[row] = classes.probabilities[row * count + c];
        output.field(2 + c).setNumbers(own);
      }
    };
    return { scores: classes.scores, flags: classes.flags, classes, write, unseen: countUnseen(model.columns, values) };
  };
}

/** Classes that differ only in case, in the width of their letters, or by a closing mark. */
function findTwins(classes: readonly string[]): string[][] {
  const keys = classes.map((name) => foldText(name).replace(/[.,;!]+$/, ''));
  const groups = [...new Set(keys)].map((key) => classes.filter((_, c) => keys[c] === key));
  return groups.filter((group) => group.length > 1).slice(0, 5);
}

export function classFindings(model: ModelHead, settings: Settings, tally: Tally, label?: Source): Partial<Findings> {
  const { positive, threshold } = decisionOf(model, settings);
  const counts = tally.classes;
  const report = counts?.confusion.some(Boolean) ? reportClasses(counts, positive) : undefined;
  const columns = probabilityNames(model.classes).map((name) => settings.resultPrefix + name);
  const column = label?.name ?? model.label;
  const warnings = findTwins(model.classes).map(
    (twins) => `The classes ${quotedList(twins)} look like spellings of one, but count as different.`,
  );
  if (report?.unknown)
    warnings.push(
      `${counted(report.unknown)} rows have a class in ${quoted(column)} that the model never saw. They count as wrong.`,
    );
  if (counts?.unjudged)
    warnings.push(
      `${counted(counts.unjudged)} rows have no prediction, because every tree learned from them. Raise --trees.`,
    );
  return {
    threshold,
    label: { column, positive: positive < 0 ? [] : [model.classes[positive]] },
    metrics: report?.metrics,
    classes: model.classes.map((value, c) => ({ value, column: columns[c], ...report?.classes[c] })),
    confusion: report?.confusion,
    warnings,
  };
}
