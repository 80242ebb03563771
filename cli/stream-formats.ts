/** The lines of a pipe: each as a row, and as the JSON members that its answer repeats. */
import { parse } from 'csv-parse/sync';
import { detectDialect, isBlank, parserOptions } from '../data/csv/dialect';
import { isRow, type Row } from '../data/encoding/objects';
import { InputError, messageOf, quoted } from '../data/errors';
import type { TableOptions } from '../data/tables/options';

export interface Line {
  row: Row;
  /** The kept columns, as JSON without its braces. Numbers keep their digits. */
  kept: string;
}

export interface Format {
  /** The columns, if the format names them beforehand. */
  names?: string[];
  hasHeader: boolean;
  /** Undefined for a line that holds nothing. A bad line throws an InputError. */
  read(text: string): Line | undefined;
}

/** Which columns an answer repeats: all, unless there is a test. */
export type Keeps = ((name: string) => boolean) | undefined;

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?$/;

/** The top-level members of a valid JSON object, as they were written, each with its name. */
function membersOf(json: string): [name: string, member: string][] {
  const members: [string, string][] = [];
  let [depth, start, nameEnd] = [0, 1, 0];
  for (let i = 0; i < json.length; i++) {
    const mark = json[i];
    if (mark === '"') {
      for (i++; json[i] !== '"'; i++) if (json[i] === '\\') i++;
      nameEnd ||= i + 1;
    } else if (mark === '{' || mark === '[') depth++;
    else if ((mark === ',' && depth === 1) || ((mark === '}' || mark === ']') && --depth === 0)) {
      if (nameEnd) members.push([JSON.parse(json.slice(start, nameEnd)), json.slice(start, i).trim()]);
      [start, nameEnd] = [i + 1, 0];
    }
  }
  return members;
}

export function jsonFormat(keeps: Keeps): Format {
  const read = (text: string): Line => {
    let row: unknown;
    try {
      row = JSON.parse(text);
    } catch {
      throw new InputError(`${quoted(text)} is not valid JSON. Write one object on each line.`);
    }
    if (!isRow(row)) throw new InputError(`${quoted(text)} is not an object. Write one on each line.`);
    const json = text.trim();
    if (!keeps) return { row, kept: json.slice(1, -1).trim() };
    return {
      row,
      kept: membersOf(json)
        .flatMap(([name, member]) => (keeps(name) ? member : []))
        .join(),
    };
  };
  return { hasHeader: false, read };
}

/** The first line decides the separator, and whether there is a header. A record never spans lines. */
export function csvFormat(first: string, options: TableOptions, keeps: Keeps): Format {
  const dialect = detectDialect('stdin', { text: first, lastLine: '' }, options);
  const { names, delimiter, hasHeader, spaced } = dialect;
  const twice = names.find((name, i) => name !== '' && names.indexOf(name) !== i);
  if (twice !== undefined) throw new InputError(`stdin has two columns named ${quoted(twice)}. Rename one.`);
  const keys = names.map((name, i) => name || `column${i + 1}`);
  const heads = [...keys.entries()].filter(([, name]) => keeps?.(name) ?? true);
  const prefixes = heads.map(([, name]) => `${JSON.stringify(name)}:`);
  const blank = Object.fromEntries(keys.map((name) => [name, '']));
  const split = (text: string): string[] => {
    if (!spaced && !text.includes('"')) return text.split(delimiter);
    try {
      return parse(text, parserOptions(dialect))[0] ?? [];
    } catch (error) {
      throw new InputError(`${quoted(text)} is not valid CSV (${messageOf(error).split(':')[0]}). Fix its quotes.`);
    }
  };
  const read = (text: string): Line | undefined => {
    const cells = split(text);
    if (isBlank(cells)) return undefined;
    if (cells.length < keys.length || !isBlank(cells.slice(keys.length)))
      throw new InputError(`It has ${cells.length} values, but there are ${keys.length} columns: ${quoted(text)}.`);
    const row = { ...blank };
    for (let i = 0; i < keys.length; i++) row[keys[i]] = cells[i];
    const valueAt = (i: number): string => (JSON_NUMBER.test(cells[i]) ? cells[i] : JSON.stringify(cells[i] || null));
    return { row, kept: heads.map(([column], i) => prefixes[i] + valueAt(column)).join() };
  };
  return { names: keys, hasHeader, read };
}
