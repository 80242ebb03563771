/** Makes every input file a Parquet file with a known footer: text is converted, and oversized row groups are cut up. */
import { convertText } from '../csv/convert';
import { gunzip } from '../csv/text';
import { type Database, QueryError } from '../duckdb/database';
import { copyToParquet, groupRowsFor } from '../duckdb/sql';
import { InputError, quoted } from '../errors';
import { LIMITS } from '../limits';
import { mapLimited } from '../parallel';
import { type Scratch, type StoredFile, storeOf } from '../store/store';
import { convertSvmlight, isSvmlight } from '../svmlight/convert';
import { causeOf, type Footer, fetchColumns, fetchFooter, positional, readFooters, unreadable } from './footer';
import type { InputFile } from './inputs';
import type { TableOptions } from './options';
import { numericItem } from './types';

export interface InspectedFile extends Footer {
  name: string;
  /** The input itself, or its converted copy. */
  parquet: StoredFile;
  warnings: string[];
}

export type Format = 'parquet' | 'text' | 'gzip';

export interface Inspection {
  db: Database;
  scratch: Scratch;
  options: TableOptions;
  /** Stores the converted copy of the file at this index. */
  keep(path: string, index: number): Promise<StoredFile>;
  /** Refuses a file that is too large for this machine to convert or rewrite. */
  checkSize(file: InputFile, format: Format): void;
}

/**
 * A row group larger than this is rewritten. A remote one is fetched whole however little of it is wanted, and a slice
 * of a local one has to skip all the pages before it.
 */
const LARGEST_GROUP = { remote: 256 << 20, local: 1024 << 20 };

const MEASURED_ROWS = 2048;

export function hasParquetName(name: string): boolean {
  return /\.(parquet|parq|pq)$/i.test(name);
}

async function formatOf(file: InputFile): Promise<Format> {
  if (hasParquetName(file.name)) return 'parquet';
  const magic = Buffer.from(await (await storeOf(file.location)).get(file.location, [0, 4])).toString('latin1');
  return magic === 'PAR1' ? 'parquet' : magic.startsWith('\x1f\x8b') ? 'gzip' : 'text';
}

/** INT96 has both more range and more digits than any one timestamp type, so its values decide which it gets. */
async function settleInt96({ db }: Inspection, file: InputFile, path: string, { columns }: Footer): Promise<void> {
  const wanted = [...columns.keys()].filter((i) => columns[i].storedAs === 'INT96' && columns[i].type === 'TIMESTAMP');
  if (wanted.length === 0) return;
  await fetchColumns(db, file, path, { columns, wanted, start: 0, end: Number.MAX_SAFE_INTEGER });
  const asNanoseconds = columns.map((column, i) => (wanted.includes(i) ? { ...column, type: 'TIMESTAMP_NS' } : column));
  const [{ fine, far }] = await db.rows<{ fine: boolean | null; far: number | null }>(
    `SELECT bool_or(${wanted.map((i) => `f${i} <> f${i}::TIMESTAMP`).join(' OR ')}) AS fine,
       min(CASE ${wanted.map((i) => `WHEN isinf(f${i}) THEN ${i}`).join(' ')} END) AS far FROM ${positional([path], asNanoseconds)}`,
  );
  if (fine && far !== null) {
    throw new InputError(
      `${file.name}: column ${quoted(columns[far].name)} has INT96 times outside the years 1678 to 2262, and the file has nanoseconds too. No Parquet type holds both. Write it again with microsecond times.`,
    );
  }
  if (fine) for (const i of wanted) columns[i].type = 'TIMESTAMP_NS';
}

/** Finds which lists of numbers have one length, from the file's first rows. */
async function measureLists({ db }: Inspection, file: StoredFile, path: string, footer: Footer): Promise<void> {
  const { columns, groups } = footer;
  const wanted = [...columns.keys()].filter((i) => numericItem(columns[i].type));
  if (wanted.length === 0) return;
  const end = Math.min(MEASURED_ROWS, groups.find(({ rows }) => rows > 0)?.rows ?? 0);
  await fetchColumns(db, file, path, { columns, wanted, start: 0, end });
  const lengths = wanted.map((i) => `if(min(len(f${i})) <> max(len(f${i})), 0, max(len(f${i}))) AS f${i}`);
  const [found] = await db.rows<Record<string, number | null>>(
    `SELECT ${lengths.join(', ')} FROM ${positional([path], columns)} WHERE file_row_number < ${end}`,
  );
  for (const i of wanted) columns[i].length = found[`f${i}`] ?? undefined;
}

async function inspectParquet(
  how: Inspection,
  file: InputFile,
  path: string,
  footer: Footer,
  index: number,
): Promise<InspectedFile> {
  const { name, ...parquet } = file;
  const store = await storeOf(file.location);
  await settleInt96(how, file, path, footer);
  await measureLists(how, file, path, footer);
  const largest = footer.groups.reduce((a, b) => (b.bytes > a.bytes ? b : a), { rows: 0, bytes: 0 });
  if (largest.bytes <= LARGEST_GROUP[store.remote ? 'remote' : 'local'])
    return { ...footer, name, parquet, warnings: [] };
  if (largest.bytes > LIMITS.rowGroupBytes) {
    throw new InputError(
      `${name} has a row group of over ${LIMITS.rowGroupBytes / 1e9} GB once decoded, the limit. Write it again with smaller row groups.`,
    );
  }
  how.checkSize(file, 'parquet');
  const copy = how.scratch.file('.parquet');
  const rows = `SELECT * FROM ${positional([await store.fetch(file, path)], footer.columns)}`;
  await how.db.run(copyToParquet(rows, copy, groupRowsFor(largest.bytes / largest.rows)));
  const [{ groups }] = await readFooters(how.db, [copy], [name]);
  return { ...footer, groups, name, parquet: await how.keep(copy, index), warnings: [] };
}

async function inspectText(how: Inspection, file: InputFile, gzip: boolean, index: number): Promise<InspectedFile> {
  const { db, scratch, options } = how;
  const { name } = file;
  how.checkSize(file, gzip ? 'gzip' : 'text');
  const store = await storeOf(file.location);
  const path = await store.fetch(file, scratch.file());
  const copy = scratch.file('.parquet');
  const text = gzip ? await gunzip({ name, path }, scratch.file()) : { name, path };
  const { names, empty, warnings } = (await isSvmlight(text, options))
    ? await convertSvmlight(db, text, copy)
    : await convertText(db, text, copy, options, scratch);
  await store.fetch(file, path, []);
  const [footer] = await readFooters(db, [copy], [name]);
  await measureLists(how, { ...file, location: copy }, copy, footer);
  const columns = footer.columns.map((column, i) => ({ ...column, name: names[i] }));
  return { columns, groups: footer.groups, empty, name, parquet: await how.keep(copy, index), warnings };
}

export async function inspectFiles(how: Inspection, files: InputFile[]): Promise<InspectedFile[]> {
  const formats = await mapLimited(files, 16, formatOf);
  const parquet = files.filter((_, i) => formats[i] === 'parquet');
  const paths = await mapLimited(parquet, 16, (file) => fetchFooter(file, file.name, how.scratch.file('.parquet')));
  const footers = await readFooters(
    how.db,
    paths,
    parquet.map((file) => file.name),
  );
  const inspected: InspectedFile[] = [];
  let next = 0;
  for (const [index, file] of files.entries()) {
    if (formats[index] !== 'parquet') {
      inspected.push(await inspectText(how, file, formats[index] === 'gzip', index));
      continue;
    }
    const found = await inspectParquet(how, file, paths[next], footers[next++], index).catch((error) => {
      throw error instanceof QueryError && !error.isOurs ? unreadable(file.name, causeOf(error)) : error;
    });
    inspected.push(found);
  }
  return inspected;
}
