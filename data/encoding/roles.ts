/** Decides from a sample what a column is: a number, a category, a time, or nothing to learn from. */
import { counted } from '../errors';
import type { StatedType } from '../tables/options';
import { type Cells, cellText, foldText } from './batch';
import { type InputColumn, parseTime } from './fields';

export type Role =
  | 'feature'
  | 'label'
  | 'id'
  | 'ignored'
  | 'dropped'
  | 'partition'
  | 'identifier'
  | 'constant'
  | 'empty'
  | 'unsupported'
  | 'unused';

export interface Verdict {
  role: Role;
  reason: string;
  /** Set for a feature. */
  input?: InputColumn;
}

export interface Observed {
  name: string;
  /** The sample, in the table's order. */
  cells: Cells;
  /** Over the whole table. */
  present: number;
  least: number;
  most: number;
  stated?: StatedType;
}

const LARGEST_VOCABULARY = 4096;
/** Fewer values than this cannot show that a column names its rows. */
const ENOUGH_VALUES = 20;
/** A column of codes with more values than this names people or things, and new ones are no surprise. */
const MOST_CODES = 64;
const LONG_NUMBER = 1e4;
const DAY = 86400;

const ID_WORD =
  /(^| )(id|uuid|guid|key|no|nr|number|code|zip|zipcode|postcode|phone|ssn|sku|iban|mcc)$|^(id|unnamed 0|index)$/;
const ENTITY_WORD =
  /^((customer|client|user|member|account|card|merchant|device|session|order|invoice|transaction|row)(id|no|num| num)?)$/;
const TIME_WORD = /(^| )(time|timestamp|ts|date|datetime|epoch|at|created|updated)( |$)/;

function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();
}

function hasIdName(name: string): boolean {
  return ID_WORD.test(wordsOf(name)) || ENTITY_WORD.test(wordsOf(name));
}

/** Each text counts under the first spelling of it. */
function countTexts(cells: Cells): Map<string, number> {
  const byKey = new Map<number, { row: number; count: number }>();
  for (let row = 0; row < cells.numbers.length; row++) {
    const key = cells.numbers[row];
    const seen = byKey.get(key);
    if (seen) seen.count++;
    else if (!Number.isNaN(key)) byKey.set(key, { row, count: 1 });
  }
  const byFold = new Map<string, [string, number]>();
  for (const { row, count } of byKey.values()) {
    const text = cellText(cells, row);
    const [first, before] = byFold.get(foldText(text)) ?? [text, 0];
    byFold.set(foldText(text), [first, before + count]);
  }
  return new Map(byFold.values());
}

function identifier(reason: string): Verdict {
  return { role: 'identifier', reason };
}

function asCategory({ name, cells, stated }: Observed, counts: Map<string, number> = countTexts(cells)): Verdict {
  const rows = [...counts.values()].reduce((a, b) => a + b, 0);
  if (rows >= ENOUGH_VALUES && counts.size > 0.95 * rows) return identifier('nearly every value is different');
  if (!stated && counts.size > MOST_CODES && hasIdName(name))
    return identifier('its name says so, and it has many values');
  // A value seen once is left out, so that it scores as one never seen would.
  const values = [...counts]
    .filter(([, count]) => count > 1)
    .sort((a, b) => b[1] - a[1])
    .slice(0, LARGEST_VOCABULARY)
    .map(([text]) => text);
  const seen = cells.numbers.length;
  return {
    role: 'feature',
    reason: `a category, with ${counted(counts.size)} values in ${counted(seen)} sampled rows`,
    input: { name, kind: 'category', values },
  };
}

/** A part is used only if the table covers its cycle, or ordinary times that it lacks would look strange later. */
function asTime({ name, cells }: Observed, seconds: Float64Array, perSecond = 1): Verdict {
  const finite = seconds.filter(Number.isFinite).sort();
  const span = finite[Math.ceil(0.99 * (finite.length - 1))] - finite[Math.floor(0.01 * finite.length)];
  const varies = finite.some((value) => Math.floor(value / 3600) % 24 !== Math.floor(finite[0] / 3600) % 24);
  const parts: ('hour' | 'weekday')[] = [];
  if (varies && (cells.kind === 'clock' || span > 0.95 * DAY)) parts.push('hour');
  if (span >= 12 * DAY) parts.push('weekday');
  if (parts.length === 0)
    return { role: 'unused', reason: 'a time that covers too short a stretch to show a daily or weekly pattern' };
  return {
    role: 'feature',
    reason: `a time, read as its ${parts.join(' and ')}`,
    input: { name, kind: 'time', perSecond, parts },
  };
}

/** The unit in which all of a column's values are times from 2001 to 2096, if there is one. */
function epochUnit({ least, most }: Observed): number | undefined {
  return [1, 1e3, 1e6, 1e9].find((perSecond) => least >= 1e9 * perSecond && most < 4e9 * perSecond);
}

/** The Kolmogorov–Smirnov test: could these sorted values be spread evenly over the column's whole range? */
function isFlat(sorted: Float64Array, { least, most }: Observed): boolean {
  const tolerance = Math.max(0.05, 1.6 / Math.sqrt(sorted.length));
  return sorted.every((value, i) => Math.abs((value - least) / (most - least) - i / sorted.length) < tolerance);
}

/** Whole numbers are magnitudes unless they count rows, or name something. */
function judgeWholeNumbers(column: Observed, count: number): Verdict | undefined {
  const { name, cells, least, most, present } = column;
  // Small numbers that must repeat pass every test below, which would have to sort them.
  if (most - least + 1 < count && least < LONG_NUMBER && !hasIdName(name)) return undefined;
  const values = cells.numbers.filter(Number.isInteger);
  const rising = values.every((value, i) => i === 0 || value > values[i - 1]);
  const sorted = values.toSorted();
  const distinct = sorted.reduce((count, value, i) => count + Number(value !== sorted[i - 1]), 0);
  const unique = distinct === values.length;
  if (unique && values.length >= 8 && most - least < 1.1 * present) return identifier('it numbers the rows');
  if (hasIdName(name))
    return distinct > MOST_CODES ? identifier('its name says so, and it has many values') : asCategory(column);
  if (distinct < ENOUGH_VALUES) return undefined;
  if (rising && isFlat(sorted, column)) return identifier('it rises steadily from row to row');
  const long = sorted[sorted.length >> 1] > Number.MAX_SAFE_INTEGER;
  if (long || (distinct > MOST_CODES && least >= LONG_NUMBER && most < 10 * least && isFlat(sorted, column))) {
    return identifier('its values are long whole numbers that look assigned, not measured');
  }
  return undefined;
}

function judgeNumbers(column: Observed): Verdict {
  const { name, cells, stated } = column;
  const number: Verdict = { role: 'feature', reason: 'a number', input: { name, kind: 'number' } };
  if (stated === 'number' || cells.kind === 'duration') return number;
  const perSecond = epochUnit(column);
  if (stated === 'time' || (perSecond && TIME_WORD.test(wordsOf(name)))) {
    return asTime(
      column,
      cells.numbers.map((value) => value / (perSecond ?? 1)),
      perSecond,
    );
  }
  let count = 0;
  for (let row = 0; row < cells.numbers.length; row++) {
    if (Number.isInteger(cells.numbers[row])) count++;
    else if (!Number.isNaN(cells.numbers[row])) return number;
  }
  return judgeWholeNumbers(column, count) ?? number;
}

function judgeText(column: Observed): Verdict {
  const counts = countTexts(column.cells);
  const isTime = (text: string): boolean => !Number.isNaN(parseTime(text));
  const times = [...counts].reduce((rows, [text, count]) => rows + (isTime(text) ? count : -count), 0);
  if (column.stated === 'text' || times <= 0) return asCategory(column, counts);
  return asTime(
    column,
    column.cells.numbers.map((key, row) => (Number.isNaN(key) ? key : parseTime(cellText(column.cells, row)))),
  );
}

export function judgeColumn(column: Observed, rows: number): Verdict {
  const { cells, present, least, most, stated } = column;
  if (present === 0) return { role: 'empty', reason: 'it has no value' };
  if (least === most && present === rows) return { role: 'constant', reason: 'it has the same value in every row' };
  if (cells.kind === 'instant' || cells.kind === 'clock') return asTime(column, cells.numbers);
  if (cells.kind === 'text') return judgeText(column);
  return cells.kind === 'boolean' || stated === 'text' ? asCategory(column) : judgeNumbers(column);
}
