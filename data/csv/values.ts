/**
 * The spellings of numbers, booleans, dates and times. Each has a pattern, which JavaScript and DuckDB read alike, and
 * the SQL that parses it. The SQL gives null for anything else, so that no value is read as something it is not.
 */
import { literal } from '../duckdb/sql';

export interface Spelling {
  type: string;
  /** For a message: "… is not <expected>". */
  expected: string;
  pattern: RegExp;
  sql(value: string): string;
}

export interface Locale {
  decimal: '.' | ',';
  dateOrder: 'dmy' | 'mdy';
}

/** In a column of numbers, booleans or times, whatever their case. */
export const MISSING_WORDS = [
  '',
  'na',
  'n/a',
  '#n/a',
  'nan',
  'nat',
  'null',
  'none',
  '<na>',
  '\\n',
  '?',
  '-',
  '--',
  '.',
  '–',
  '—',
];
/** In a column of text, where "NA" may be Namibia. */
export const MISSING_TEXT = ['?', '#N/A', '\\N', 'NULL'];

function spelling(type: string, expected: string, source: string, parse: (trimmed: string) => string): Spelling {
  const sql = (value: string): string =>
    `if(regexp_full_match(trim(${value}), ${literal(source)}, 'i'), ${parse(`trim(${value})`)}, NULL)`;
  return { type, expected, pattern: new RegExp(`^(?:${source})$`, 'i'), sql };
}

function cast(type: string, expected: string, source: string): Spelling {
  return spelling(type, expected, source, (value) => `TRY_CAST(${value} AS ${type})`);
}

/** No leading zero, as in a zip code; no plus before a long number, as in a telephone number. */
const WHOLE = String.raw`-?(?:0|[1-9]\d{0,17}|[1-8]\d{18}|9[01]\d{17})|\+[1-9]\d{0,5}`;
const EXPONENT = String.raw`(?:e[-+]?\d+)?`;
/** A whole number of 16 digits or more could lose some as floating point. */
const PLAIN = String.raw`[-+]?(?:(?:0|[1-9]\d*)\.\d*|\.\d+)${EXPONENT}|-?(?:0|[1-9]\d{0,14})${EXPONENT}|\+[1-9]\d{0,5}|[-+]?inf(?:inity)?`;

function plainNumbers(): Spelling[] {
  const [whole, real] = [cast('BIGINT', 'a number', WHOLE), cast('DOUBLE', 'a number', PLAIN)];
  // Matching a pattern costs more than the parse, so the usual spellings are tried without one.
  return [
    { ...whole, sql: (v) => `if(TRY_CAST(${v} AS BIGINT)::VARCHAR = ${v}, TRY_CAST(${v} AS BIGINT), ${whole.sql(v)})` },
    {
      ...real,
      sql: (v) => `if(contains(${v}, '.') AND NOT contains(${v}, '_'), TRY_CAST(${v} AS DOUBLE), ${real.sql(v)})`,
    },
  ];
}

const SYMBOL = /[$€£¥₹%]/;
const NEGATIVE = '^[^0-9]*[-−(]|-$';
/** What a formatted number has besides its digits, decimal mark and exponent. */
const dressing = (decimal: string): string => `^[-+]|[^0-9eE${decimal}+-]|-$|^[^0-9${decimal}]+`;

/** Numbers as spreadsheets format them: grouped digits, a currency, unit or percent sign, brackets for a negative. */
function formattedNumbers(decimal: '.' | ',', symbol: string): Spelling[] {
  const gap = '[ \u00a0\u202f]';
  const group = decimal === '.' ? "[, \u00a0\u202f'’]" : "[. \u00a0\u202f'’]";
  const whole = String.raw`(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:${group}\d{2,3}){0,3}${group}\d{3})`;
  const mark = symbol.replace('$', '[$]');
  const [before, after] = symbol ? [`(?:${mark}${gap}?)?`, `(?:${gap}?${mark})?`] : ['', ''];
  const around = (digits: string): string =>
    String.raw`(?:[-+−]?${before}|${before}[-−])${digits}${after}|\(${before}${digits}${after}\)|${digits}-`;
  const digitsOf = (v: string): string =>
    `if(regexp_matches(${v}, '${NEGATIVE}'), '-', '') || replace(regexp_replace(replace(${v}, ${literal(symbol)}, ''), '${dressing(decimal)}', '', 'g'), ',', '.')`;
  const real = around(String.raw`(?:${whole}(?:[${decimal}]\d+)?|[${decimal}]\d+)${symbol ? '' : EXPONENT}`);
  const scaled = (v: string): string =>
    symbol === '%' ? `${digitsOf(v)} || if(contains(${v}, '%'), 'e-2', '')` : digitsOf(v);
  const reals = spelling('DOUBLE', 'a number', real, (v) => `TRY_CAST(${scaled(v)} AS DOUBLE)`);
  return symbol === '%'
    ? [reals]
    : [spelling('BIGINT', 'a number', around(whole), (v) => `TRY_CAST(${digitsOf(v)} AS BIGINT)`), reals];
}

const formats = new Map<string, { pattern: RegExp; extra: RegExp }>();
const IS_NEGATIVE = new RegExp(NEGATIVE);

/** What `formattedNumbers`' SQL gives for one value, under its own currency or percent sign. */
export function formattedValue(text: string, decimal: '.' | ','): number | undefined {
  const symbol = SYMBOL.exec(text)?.[0] ?? '';
  const format = formats.get(decimal + symbol) ?? {
    pattern: (formattedNumbers(decimal, symbol).at(-1) as Spelling).pattern,
    extra: new RegExp(dressing(decimal), 'g'),
  };
  formats.set(decimal + symbol, format);
  if (!format.pattern.test(text)) return undefined;
  const digits = text.replaceAll(symbol, '').replace(format.extra, '').replace(',', '.');
  return Number(`${IS_NEGATIVE.test(text) ? '-' : ''}${digits}${symbol === '%' ? 'e-2' : ''}`);
}

const CLOCK = String.raw`\d{1,2}:\d\d(?::\d\d(?:\.\d{1,6})?)?`;
const ISO_DAY = String.raw`\d{4}[-/]\d{1,2}[-/]\d{1,2}`;
const ZONE = String.raw`(?:Z| ?UTC|[-+]\d\d(?::?\d\d)?)`;
const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?';
const CLOCK_FORMATS = ['%H:%M', '%H:%M:%S', '%H:%M:%S.%f', '%I:%M %p', '%I:%M:%S %p'];

/** A day in `source`'s spelling, alone or with a time. `formats` have a space wherever it has punctuation. */
function days(source: string, formats: string[]): Spelling[] {
  const parse = (type: string, all: string[]) => (v: string) => {
    const spaced = `regexp_replace(regexp_replace(${v}, '([-/, ]|\\.([^0-9]|$))+|\\.([0-9]+)\\.', ' \\3 ', 'g'), '(?i)([0-9])([ap]m)$', '\\1 \\2')`;
    return `try_strptime(${spaced}, [${all.map(literal).join(', ')}])::${type}`;
  };
  const timed = formats.flatMap((day) => [day, ...CLOCK_FORMATS.map((clock) => `${day} ${clock}`)]);
  return [
    spelling('DATE', 'a date', source, parse('DATE', formats)),
    spelling('TIMESTAMP', 'a date and time', `(?:${source})(?:,? +${CLOCK}(?: ?[ap]m)?)?`, parse('TIMESTAMP', timed)),
  ];
}

export function numericDays(order: 'dmy' | 'mdy'): Spelling[] {
  const [day, month] = ['(?:0?[1-9]|[12]\\d|3[01])', '(?:0?[1-9]|1[0-2])'];
  const [first, second, format] = order === 'dmy' ? [day, month, '%d %m'] : [month, day, '%m %d'];
  const source = String.raw`${first}[-/]${second}[-/](?:\d\d){1,2}|${first}\.${second}\.(?:\d{4})|\d\d\.${second.replace('0?', '0')}\.\d\d`;
  return days(source, [`${format} %y`, `${format} %Y`]);
}

const TIMES: Spelling[] = [
  cast('DATE', 'a date', ISO_DAY),
  cast('TIMESTAMP', 'a date and time', `${ISO_DAY}(?:[ T]${CLOCK})?`),
  cast('TIMESTAMP_NS', 'a date and time', String.raw`${ISO_DAY}(?:[ T]${CLOCK}\d{0,3})?`),
  spelling('TIMESTAMPTZ', 'a date and time', `${ISO_DAY}(?:[ T]${CLOCK}${ZONE}?)?`, (v) => {
    return String.raw`TRY_CAST(regexp_replace(${v}, '([ T]\d+:\d\d)([-+Z]| ?UTC)', '\1:00\2') AS TIMESTAMPTZ)`;
  }),
  cast('TIME', 'a time of day', String.raw`(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?`),
  spelling(
    'TIME',
    'a time of day',
    String.raw`(?:[01]\d|2[0-3])\.[0-5]\d\.[0-5]\d`,
    (v) => `TRY_CAST(replace(${v}, '.', ':') AS TIME)`,
  ),
  ...days(String.raw`\d{1,2}[- ]${MONTH}[-, ]+(?:\d\d){1,2}`, ['%d %b %y', '%d %b %Y', '%d %B %Y']),
  ...days(String.raw`${MONTH} \d{1,2},? \d{4}`, ['%b %d %Y', '%B %d %Y']),
  ...days(String.raw`\d{4}\.\d{1,2}\.\d{1,2}|${ISO_DAY}`, ['%Y %m %d']),
];

const cached = new Map<string, Spelling[]>();

/** Every spelling, the narrowest and the likeliest first. */
export function spellingsFor({ decimal, dateOrder }: Locale, symbol = ''): Spelling[] {
  const key = decimal + dateOrder + symbol;
  if (!cached.has(key)) {
    const [whole, real] = plainNumbers();
    const [points, commas] = [[real, ...formattedNumbers('.', symbol)], formattedNumbers(',', symbol)];
    cached.set(key, [
      whole,
      ...(decimal === '.' ? [...points, ...commas] : [...commas, ...points]),
      cast('BOOLEAN', 'true or false', 'true|false'),
      ...TIMES,
      ...numericDays(dateOrder),
      ...numericDays(dateOrder === 'dmy' ? 'mdy' : 'dmy'),
    ]);
  }
  return cached.get(key) as Spelling[];
}

/** The spelling that the most of `values` have, and their share. The values are trimmed, and none is missing. */
export function bestSpelling(values: readonly string[], locale: Locale): { spelling: Spelling; share: number } {
  const unit = /\d ([\p{L}°/]{1,5})$/u.exec(values[0] ?? '')?.[1];
  const sharedUnit =
    unit && !/^[ap]m$/i.test(unit) && values.slice(0, 50).every((value) => value.endsWith(` ${unit}`))
      ? unit
      : undefined;
  const symbol = sharedUnit ?? values.map((value) => SYMBOL.exec(value)?.[0]).find(Boolean);
  const spellings = spellingsFor(locale, symbol);
  const fitsAll = spellings.find(({ pattern }) => values.every((value) => pattern.test(value)));
  if (fitsAll) return { spelling: fitsAll, share: 1 };
  const withDigit = values.filter((value) => /\d|^(true|false)$/i.test(value));
  const fits = spellings.map(({ pattern }) => withDigit.filter((value) => pattern.test(value)).length);
  const most = Math.max(...fits);
  return { spelling: spellings[fits.indexOf(most)], share: most / values.length };
}
