/** Works out a delimited file's separator, title and header from its first lines. */
import { type Options, parse } from 'csv-parse/sync';
import { InputError, quoted } from '../errors';
import { checkWidth } from '../tables/footer';
import type { TableOptions } from '../tables/options';
import type { Head } from './text';
import { bestSpelling, MISSING_WORDS } from './values';

export interface Dialect {
  delimiter: string;
  /** Whether a space follows each separator. */
  spaced: boolean;
  /** Records above the header, or above the data if there is none. Blank ones count. */
  preamble: number;
  hasHeader: boolean;
  /** The last record, joined by commas, if it is a row of totals. */
  totals?: string;
  /** Whether every record so far has one field for each name. */
  regular: boolean;
  names: string[];
  /** The first rows of data. */
  rows: string[][];
  warnings: string[];
}

/** On a tie the earlier wins: commas are the likeliest to be part of a value. */
const DELIMITERS = ['\t', ';', '|', ','];
const LONGEST_PREAMBLE = 50;

export function parserOptions({ delimiter, spaced }: Pick<Dialect, 'delimiter' | 'spaced'>): Options {
  return {
    delimiter,
    ltrim: spaced,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_quotes: true,
    relax_column_count: true,
  };
}

export function isBlank(record: readonly string[]): boolean {
  return record.every((cell) => cell.trim() === '');
}

function parseHead(text: string, delimiter: string, spaced: boolean, to?: number): string[][] {
  return parse(text, { ...parserOptions({ delimiter, spaced }), skip_records_with_error: true, to });
}

/** The commonest number of fields, and the share of records that have it. */
function usualWidth(records: string[][]): { width: number; share: number } {
  const filled = records.filter((record) => !isBlank(record));
  const counts = new Map<number, number>();
  for (const { length } of filled) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [width, count] = [...counts].reduce((a, b) => (b[1] > a[1] || (b[1] === a[1] && a[0] === 1) ? b : a), [1, 0]);
  return { width, share: count / (filled.length || 1) };
}

/** Spaces part values only where there is no other separator, and most of what they part is numbers. */
function isSpaceSeparated(text: string): boolean {
  const records = parseHead(text, ' ', false, 2 * LONGEST_PREAMBLE).map((record) => record.filter(Boolean));
  const { width, share } = usualWidth(records);
  const cells = records.flat();
  return width > 1 && share > 0.9 && 2 * cells.filter((cell) => Number.isFinite(Number(cell))).length > cells.length;
}

function chooseDelimiter(text: string): string {
  let best = { delimiter: DELIMITERS.find((delimiter) => !text.includes(delimiter)) ?? ',', share: 0, width: 0 };
  for (const delimiter of DELIMITERS.filter((candidate) => text.includes(candidate))) {
    const records = parseHead(text, delimiter, false, 2 * LONGEST_PREAMBLE);
    const { width, share } = usualWidth(records);
    // Values such as 1,5 under a header with no comma are one column.
    const decimals =
      delimiter === ',' &&
      records[0].length === 1 &&
      records.slice(1).every((record) => /^(-?\d+(,\d+)?)?$/.test(record.join()));
    if (width > 1 && !decimals && share > best.share) best = { delimiter, share, width };
  }
  return best.share === 0 && isSpaceSeparated(text) ? ' ' : best.delimiter;
}

function isPresent(cell: string | undefined): cell is string {
  return cell !== undefined && !MISSING_WORDS.includes(cell.trim().toLowerCase());
}

/** Whether the cells that are whole numbers count up by one, as years and pandas' default names do. */
function countsUp(record: string[] = []): boolean {
  const numbers = record.filter((cell) => /^\d+$/.test(cell)).map(Number);
  return numbers.length > 1 && numbers.every((number, i) => number === numbers[0] + i);
}

function looksLikeHeader(first: string[], rows: string[][]): boolean {
  let data = 0;
  let repeats = 0;
  for (const [column, cell] of first.entries()) {
    if (!isPresent(cell)) continue;
    const values = rows
      .slice(0, 100)
      .map((row) => row[column])
      .filter(isPresent)
      .map((value) => value.trim());
    const typed = (cells: string[]): boolean => bestSpelling(cells, { decimal: '.', dateOrder: 'dmy' }).share > 0.5;
    if (values.length && typed(values) && !typed([cell.trim()]) && !/^[-+]?\d+$/.test(cell.trim())) return true;
    if (typed([cell.trim()])) data++;
    else if (values.includes(cell.trim())) repeats++;
  }
  if (data > 0)
    return countsUp(first) && !countsUp(rows[0]) && first.filter((cell) => /^\d+$/.test(cell)).length === data;
  return 2 * repeats <= first.length;
}

/** The first record that fills the table's width, or else one field short of it, as R's headers are. */
function findStart(records: string[][], width: number): number {
  const filled = (record: string[]): number => record.filter((cell) => cell.trim()).length;
  const fullest = Math.max(...records.slice(0, 2 * LONGEST_PREAMBLE).map(filled));
  return records.slice(0, LONGEST_PREAMBLE).findIndex((record, i) => {
    if (isBlank(record) || (width > 1 && record.length === 1)) return false;
    if (record.length >= width) return 2 * filled(record) > fullest || record[width - 1].trim() !== '';
    const [next, ...rest] = records.slice(i + 1).filter((other) => !isBlank(other));
    return record.length === width - 1 && next?.length === width && !looksLikeHeader(next, rest);
  });
}

/** A spreadsheet's last row of sums: it starts with the word, has no other text, and is like no row before it. */
function findTotals(last: string[] = [], rows: string[][]): string | undefined {
  const [word, ...sums] = last.map((cell) => cell.trim()).filter(Boolean);
  const isTotal =
    /^((grand |sub)?totals?|sum|summe|gesamt):?$/i.test(word ?? '') &&
    sums.every((cell) => /^\D{0,2}\d[\d.,\s]*\D{0,2}$/.test(cell));
  return isTotal && !rows.some((row) => row.join() !== last.join() && row.includes(word)) ? last.join() : undefined;
}

export function detectDialect(name: string, head: Head, options: TableOptions): Dialect {
  const delimiter = options.delimiter ?? chooseDelimiter(head.text);
  const [separators, spaces] = [delimiter, `${delimiter} `].map((mark) => head.text.split(mark).length - 1);
  const spaced = delimiter !== ' ' && separators > 0 && spaces > 0.8 * separators;
  const records = parseHead(head.text, delimiter, spaced);
  const { width } = usualWidth(delimiter === ' ' ? records.map((record) => record.filter(Boolean)) : records);
  checkWidth(width, name);
  const top = records.findIndex((record) => !isBlank(record));
  if (top < 0)
    throw new InputError(
      `${name} has no header and no rows${head.text.includes('"') ? ', or a quote in its first line is never closed' : ''}.`,
    );
  const rowsFrom = (start: number): string[][] => records.slice(start).filter((record) => !isBlank(record));
  let preamble = Math.max(top, findStart(records, width));
  const hasHeader = options.header
    ? options.header === 'yes'
    : looksLikeHeader(records[preamble], rowsFrom(preamble + 1));
  // With no header to mark where the table starts, a record of the right width is a row, however sparse.
  if (!hasHeader)
    preamble = records.findIndex(
      (record) => record.length >= width && isBlank(record.slice(width)) && !isBlank(record),
    );
  const body = rowsFrom(preamble + Number(hasHeader));
  const totals = findTotals(parseHead(head.lastLine ?? '', delimiter, spaced)[0], body);
  const rows = body.filter((row) => row.join() !== totals);
  const names = hasHeader
    ? records[preamble].map((cell) => cell.trim())
    : Array.from({ length: width }, (_, i) => `column${i + 1}`);
  while (names.length > width && names.at(-1) === '') names.pop();
  if (names.length === width - 1 && rows.some((row) => row[width - 1]?.trim())) names.unshift('');
  const warnings = [
    ...(preamble > top
      ? [`${name}: skipped the title above the table, from ${quoted(records[top].join(delimiter))}.`]
      : []),
    ...(hasHeader || options.header
      ? []
      : [`${name} has no header, so its columns are column1, column2 and so on. If it has one, say --header yes.`]),
    ...(totals ? [`${name}: skipped the last row, which holds totals: ${quoted(totals)}.`] : []),
  ];
  const regular =
    preamble === 0 && !totals && records.every((record) => record.length === names.length || record.join() === '');
  return { delimiter, spaced, preamble, hasHeader, totals, regular, names, rows, warnings };
}
