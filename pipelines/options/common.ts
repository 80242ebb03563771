/** The options that several pipelines share. */
import * as z from 'zod/mini';
import { LIMITS } from '../../data/limits';
import { choice, list, option, text, whole, withDefault } from './declare';

function isEncoding(name: string): boolean {
  try {
    return Boolean(new TextDecoder(name));
  } catch {
    return false;
  }
}

export const reading = {
  ignore: list('a,b', 'columns that are not features'),
  id: list('a,b', 'columns that name a row, and are not features'),
  drop: list('a,b', 'columns that are never read: in no result or model'),
  type: list(
    'a=text,b=number',
    "state a column's type: text, number or time",
    'a list such as zip=text,count=number,seen=time',
    /.=(text|number|time)$/s,
  ),
  delimiter: text(
    'C',
    'the separator of a text file (default: detected)',
    'one character',
    (given) => [...given].length === 1 && !'"\r\n'.includes(given),
  ),
  header: choice(['yes', 'no'], 'whether a text file has a header (default: detected)'),
  decimal: choice(['.', ','], 'the decimal mark of a text file (default: detected)'),
  dateOrder: choice(['dmy', 'mdy'], 'how to read 01/02/2024 (default: detected)'),
  missing: list('a,b', 'more words that mean a missing value in a text file'),
  encoding: text(
    'NAME',
    'the encoding of a text file (default: utf-8)',
    'an encoding, such as windows-1252 or utf-16le',
    isEncoding,
  ),
  shardRows: whole(1, 1e9, 'the most rows in one task (default: about 64 MB of them)'),
};

export const writing = {
  keep: list('a,b|all|none', 'columns to copy to the result (default: all)'),
  resultPrefix: withDefault(
    text('TEXT', 'put this before the names of the result columns', 'some text', () => true),
    '',
  ),
};

export const seed = withDefault(whole(0, Number.MAX_SAFE_INTEGER, 'the same seed gives the same result'), 0);
export const trees = withDefault(whole(1, LIMITS.trees, 'trees in the forest'), 100);
export const top = whole(0, Number.MAX_SAFE_INTEGER, 'flag exactly the N highest rows');
export const label = text('COL', 'a column of known answers, for metrics only');
export const positive = text('VALUE', "the label's value that matters (default: 1, true, or the rarer)");

/** What every pipeline has, or may have. */
export type Settings = z.output<z.ZodMiniObject<typeof reading & typeof writing>> & {
  seed?: number;
  top?: number;
  label?: string;
  positive?: string;
  model?: string;
  state?: string;
};

/** How a laptop runs a job. None of these changes a result. */
export const RUN_OPTIONS = z.object({
  threads: whole(1, 1024, 'threads to use (default: all cores)'),
  overwrite: option(z.optional(z.boolean()), { help: 'replace an earlier result in DIR', allowed: 'true or false' }),
});
