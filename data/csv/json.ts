/** JSON Lines, or one JSON array of objects, as rows of text. Their plain values are then typed as those of CSV are. */
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { type Database, QueryError } from '../duckdb/database';
import { literal, pathList } from '../duckdb/sql';
import { InputError, quoted } from '../errors';
import { LIMITS } from '../limits';
import type { Scratch } from '../store/store';
import { causeOf, checkWidth } from '../tables/footer';
import { readText, type TextFile } from './text';
import type { TextRows } from './typing';

const HEAD_ROWS = 1000;

export function isJson(name: string, head: string): boolean {
  return /\.(jsonl?|ndjson)(\.gz)?$/i.test(name) || /^\s*(\[\s*)?\{\s*["}]/.test(head);
}

/** How deep a type's brackets go. A list's are at its end, one pair for each level. */
function depthOf(type: string): number {
  let [depth, deepest] = [0, 0];
  for (const [mark] of type.replace(/"(?:[^"]|"")*"/g, '').matchAll(/[()]|(\[\])+/g)) {
    depth += mark === '(' ? 1 : mark === ')' ? -1 : 0;
    deepest = Math.max(deepest, depth + (mark.startsWith('[') ? mark.length / 2 : 0));
  }
  return deepest;
}

function tooDeep(name: string): InputError {
  return new InputError(`${name} has a value that is nested more than ${LIMITS.nesting} levels deep. Flatten it.`);
}

async function describeJson(db: Database, name: string, path: string, isArray: boolean): Promise<TextRows> {
  const reader = (options: string): string =>
    `read_json(${pathList([path])}, format = '${isArray ? 'array' : 'newline_delimited'}', records = true, hive_partitioning = false,
      compression = 'uncompressed', maximum_object_size = ${LIMITS.lineBytes}, ${options})`;
  // With no real date format to try, dates inside objects stay the text that they are.
  const detection = `sample_size = -1, maximum_depth = ${LIMITS.nesting + 2}, map_inference_threshold = -1, field_appearance_threshold = 0`;
  const described = await db.rows<{ column_name: string; column_type: string }>(
    `DESCRIBE FROM ${reader(`${detection}, dateformat = '!%Y', timestampformat = '!%Y'`)}`,
  );
  checkWidth(described.length, name);
  const columns = described.map(({ column_name, column_type }) => ({
    key: column_name,
    type: /^STRUCT|\]$/.test(column_type) ? column_type : 'VARCHAR',
  }));
  if (columns.some(({ type }) => depthOf(type) > LIMITS.nesting)) throw tooDeep(name);
  // Keys that differ only in case are renamed by the detection, and would then be read as missing.
  const renamed = columns.find(({ key }) =>
    columns.some(
      (other) =>
        other.key.toLowerCase() === key.toLowerCase().replace(/_\d+$/, '') &&
        other.key !== key.replace(/_\d+$/, '') &&
        other.key !== key,
    ),
  );
  if (renamed)
    throw new InputError(
      `${name}: the key ${quoted(renamed.key.replace(/_\d+$/, ''))} is also spelled in another case. Spell it one way in every row.`,
    );
  const fields = columns.map((_, i) => `f${i}`);
  const from = `${reader(`columns = {${columns.map(({ key, type }) => `${literal(key)}: ${literal(type)}`).join(', ')}}`)} t(${fields.join(', ')})`;
  const nested = columns.map(({ type }) => type !== 'VARCHAR');
  const first = await db.rows<Record<string, string | null>>(
    `SELECT ${fields.map((field, i) => (nested[i] ? `NULL AS ${field}` : field))} FROM ${from} LIMIT ${HEAD_ROWS}`,
  );
  const head = first.map((row) => fields.map((field) => row[field] ?? ''));
  return { file: name, from, names: columns.map(({ key }) => key), head, delimiter: ',', trim: false, nested };
}

export async function withJsonRows<T>(
  db: Database,
  file: TextFile,
  scratch: Scratch,
  encoding: string | undefined,
  use: (rows: TextRows) => Promise<T>,
): Promise<T> {
  // A plain UTF-8 copy, since DuckDB reads JSON in no other encoding and stops at a byte-order mark.
  const path = scratch.file('.json');
  let start = '';
  async function* copy(): AsyncGenerator<string> {
    for await (const text of readText(file, encoding)) {
      start ||= text.trimStart().slice(0, 1);
      yield text.replace(/\r(?!\n)/g, '\n');
    }
  }
  await pipeline(copy, createWriteStream(path));
  try {
    return await use(await describeJson(db, file.name, path, start === '['));
  } catch (error) {
    if (!(error instanceof QueryError) || error.isOurs) throw error;
    if (error.message.includes('recursion depth')) throw tooDeep(file.name);
    throw new InputError(
      `${file.name} is not valid JSON Lines: ${causeOf(error).replace(/ in file the file,|\. Try .*/g, '')}. Each line must be one object, of up to ${LIMITS.lineBytes >> 20} MB.`,
    );
  }
}
