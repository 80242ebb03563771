/** Settles a file's decimal mark and date order from the values that can be read only one way. */
import { InputError, quoted } from '../errors';
import type { TableOptions } from '../tables/options';
import { type Locale, numericDays } from './values';

/** Grouped by thousands, or with three decimals? */
export const EITHER_NUMBER = /^\D*[1-9]\d{0,2}[.,]\d{3}\D*$/;
const COMMA_DECIMAL = /^[-+−($€£]*[\d. ]*\d,\d+(e[-+]?\d+)?[ %€$£)]*$|^-?[1-9]\d{0,2}(\.\d{3}){2,}$/i;
const POINT_DECIMAL = /^[-+−($€£]*[\d, ]*\.\d+(e[-+]?\d+)?[ %€$£)]*$|^-?[1-9]\d{0,2}(,\d{3}){2,}$/i;

export const DAY_FIRST = numericDays('dmy')[1];
export const MONTH_FIRST = numericDays('mdy')[1];

export interface Evidence {
  name: string;
  /** Trimmed, and none missing. */
  values: string[];
}

export function unclearMark(place: string, example: string): InputError {
  return new InputError(
    `${place}, the comma of ${quoted(example)} could mark decimals or thousands. Say which mark is the decimal one: --decimal , or --decimal .`,
  );
}

export function unclearOrder(place: string, example: string): InputError {
  return new InputError(
    `${place}, dates such as ${quoted(example)} could be day first or month first. Say which: --date-order dmy or --date-order mdy.`,
  );
}

function decimalMark(file: string, columns: Evidence[], delimiter: string): '.' | ',' {
  const votes = (pattern: RegExp): number =>
    columns.filter(({ values }) => values.some((value) => pattern.test(value) && !EITHER_NUMBER.test(value))).length;
  const [commas, points] = [votes(COMMA_DECIMAL), votes(POINT_DECIMAL)];
  if (commas !== points) return commas > points ? ',' : '.';
  const unclear = columns.find(
    ({ values }) =>
      values.some((value) => value.includes(',')) &&
      values.every((value) => EITHER_NUMBER.test(value) || /^-?\d+$/.test(value)),
  );
  if (!unclear || delimiter === ',') return '.';
  const example = unclear.values.find((value) => value.includes(',')) as string;
  throw unclearMark(`${file}: in column ${quoted(unclear.name)}`, example);
}

/** Whether a column holds dates that read both ways. Dotted ones are day first wherever they are used. */
export function hasUnclearDates({ values }: Evidence): boolean {
  return (
    values.length > 0 &&
    values.every((value) => DAY_FIRST.pattern.test(value) && MONTH_FIRST.pattern.test(value)) &&
    /^\d+[-/]/.test(values[0])
  );
}

/** The order that some column of dates proves, if any does. */
export function provenDateOrder(columns: Evidence[]): Locale['dateOrder'] | undefined {
  for (const { values } of columns) {
    const [dayFirst, monthFirst] = [DAY_FIRST, MONTH_FIRST].map(({ pattern }) =>
      values.every((value) => pattern.test(value)),
    );
    if (dayFirst !== monthFirst) return dayFirst ? 'dmy' : 'mdy';
  }
  return undefined;
}

export function localeOf(file: string, columns: Evidence[], delimiter: string, options: TableOptions): Locale {
  const dateOrder = options.dateOrder ?? provenDateOrder(columns);
  const unclear = dateOrder ? undefined : columns.find(hasUnclearDates);
  if (unclear) throw unclearOrder(`${file}: in column ${quoted(unclear.name)}`, unclear.values[0]);
  return { decimal: options.decimal ?? decimalMark(file, columns, delimiter), dateOrder: dateOrder ?? 'dmy' };
}
