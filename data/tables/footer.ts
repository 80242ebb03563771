/** What Parquet footers say: each file's columns and row groups, and where their bytes lie. */
import { type Database, QueryError } from '../duckdb/database';
import { pathList, readParquet } from '../duckdb/sql';
import { counted, InputError, quoted } from '../errors';
import { LIMITS } from '../limits';
import { type ByteRange, type StoredFile, storeOf } from '../store/store';

export interface FileColumn {
  name: string;
  /** DuckDB's type for it. */
  type: string;
  /** Its column chunks in each row group: one, unless it is nested. */
  leaves: number;
  /** How Parquet stores it, where that differs from how we would write `type`. */
  storedAs?: string;
  /** Set if reading it loses digits. */
  inexact?: boolean;
  /** For lists of numbers: the length that the first ones share, or 0 if they differ. */
  length?: number;
}

export interface RowGroup {
  rows: number;
  /** An estimate of its size once decoded. */
  bytes: number;
}

export interface Footer {
  columns: FileColumn[];
  groups: RowGroup[];
  /** The columns that are known to hold no value. */
  empty: number[];
}

interface SchemaNode {
  name: string;
  type: string | null;
  children: number | null;
  converted: string | null;
  logical: string | null;
  precision: number | null;
  duckdb: string;
}

/** One request this long holds most footers, and all of a tiny file. */
const TAIL_BYTES = 64 << 10;

/** DuckDB's message without its kind, its advice on SQL options, or our temporary paths. */
export function causeOf(error: Error): string {
  return error.message
    .split('\n')[0]
    .replace(/^[\w ]+ Error: /, '')
    .replace(/(["'])\/.*?\1/g, 'the file')
    .replace(/\.$/, '');
}

export function unreadable(name: string, cause: string): InputError {
  return new InputError(`${name} is not a readable Parquet file: ${cause}. Write it again, or leave it out.`);
}

/** A local path that holds at least the file's footer. */
export async function fetchFooter(file: StoredFile, name: string, spare: string): Promise<string> {
  const store = await storeOf(file.location);
  const tailStart = Math.max(0, file.size - TAIL_BYTES);
  const path = await store.fetch(file, spare, [[tailStart, file.size]]);
  const end = Buffer.from(await (await storeOf(path)).get(path, [Math.max(0, file.size - 8), file.size]));
  if (end.toString('latin1', 4) === 'PARE') throw unreadable(name, 'it is encrypted');
  if (end.toString('latin1', 4) !== 'PAR1')
    throw unreadable(name, 'it has no footer, so it is cut off or of another format');
  const start = file.size - 8 - end.readUInt32LE();
  if (start < 4) throw unreadable(name, 'its footer is damaged');
  if (start < tailStart) await store.fetch(file, spare, [[start, tailStart]]);
  return path;
}

function storedAs({ type, converted, logical, duckdb }: SchemaNode): string | undefined {
  if (type === 'INT96') return 'INT96';
  if (logical?.startsWith('Float16')) return 'FLOAT16';
  if (converted?.endsWith('_MILLIS') || logical?.includes('MilliSeconds')) return `${duckdb} in milliseconds`;
  if (converted === 'ENUM' || converted === 'BSON') return converted;
  return type === 'FIXED_LEN_BYTE_ARRAY' && duckdb === 'BLOB' ? 'fixed-length binary' : undefined;
}

/** `nodes` is the schema tree, depth first, without its root. */
function columnsOf(nodes: SchemaNode[], name: string): FileColumn[] {
  let at = 0;
  const leavesBelow = (depth: number, column: string): SchemaNode[] => {
    if (depth > 2 * LIMITS.nesting) {
      throw new InputError(
        `${name}: column ${quoted(column)} is nested more than ${LIMITS.nesting} levels deep. Flatten it.`,
      );
    }
    const node = nodes[at++];
    return node.children ? Array.from({ length: node.children }, () => leavesBelow(depth + 1, column)).flat() : [node];
  };
  const columns: FileColumn[] = [];
  while (at < nodes.length) {
    const top = nodes[at];
    const leaves = leavesBelow(0, top.name);
    const inexact = leaves.some((leaf) => (leaf.precision ?? 0) > 38) || undefined;
    columns.push({
      name: top.name,
      type: top.duckdb,
      leaves: leaves.length,
      storedAs: leaves.map(storedAs).find(Boolean),
      inexact,
    });
  }
  checkWidth(columns.length, name);
  return columns;
}

export function checkWidth(columns: number, name: string): void {
  if (columns <= LIMITS.columns) return;
  throw new InputError(
    `${name} has ${counted(columns)} columns, and the limit is ${counted(LIMITS.columns)}. Leave some out of the file.`,
  );
}

/** The number of each column's first chunk in a row group. */
function firstLeaves(columns: readonly { leaves: number }[]): number[] {
  let next = 0;
  return columns.map(({ leaves }) => {
    next += leaves;
    return next - leaves;
  });
}

async function queryFooters(db: Database, paths: string[], names: string[]): Promise<Footer[]> {
  const files = pathList(paths);
  const index = new Map(paths.map((path, i) => [path, i]));
  const nodes = paths.map((): SchemaNode[] => []);
  for (const node of await db.rows<SchemaNode & { path: string }>(
    `SELECT file_name AS path, name, type, num_children AS children, converted_type AS converted,
       logical_type AS logical, precision, duckdb_type AS duckdb FROM parquet_schema(${files}) WHERE column_id > 0`,
  )) {
    nodes[index.get(node.path) as number].push(node);
  }
  const footers = nodes.map((own, i): Footer => ({ columns: columnsOf(own, names[i]), groups: [], empty: [] }));
  const nulls = paths.map(() => new Map<number, number>());
  // A dictionary hides how long the strings are; the least and greatest give a hint.
  const cell = `CASE type WHEN 'BYTE_ARRAY' THEN 16 + coalesce(strlen(stats_min_value) + strlen(stats_max_value), 0) // 2 ELSE 8 END`;
  for (const { path, rows, bytes, absent } of await db.rows<RowGroup & { path: string; absent: number[] | null }>(
    `SELECT file_name AS path, any_value(row_group_num_rows) AS rows,
       sum(greatest(total_uncompressed_size, num_values * ${cell}))::DOUBLE AS bytes,
       list(column_id::INTEGER) FILTER (stats_null_count = num_values) AS absent
     FROM parquet_metadata(${files}) GROUP BY file_name, row_group_id ORDER BY row_group_id`,
  )) {
    const file = index.get(path) as number;
    footers[file].groups.push({ rows, bytes });
    for (const leaf of absent ?? []) nulls[file].set(leaf, (nulls[file].get(leaf) ?? 0) + 1);
  }
  footers.forEach((footer, file) => {
    const first = firstLeaves(footer.columns);
    footer.empty = [...footer.columns.keys()].filter(
      (i) =>
        !/[([].*[A-Z]|\]$/.test(footer.columns[i].type) && (nulls[file].get(first[i]) ?? 0) === footer.groups.length,
    );
  });
  return footers;
}

/** Reads many footers at once, or one at a time to name the file that fails. */
export async function readFooters(db: Database, paths: string[], names: string[]): Promise<Footer[]> {
  if (paths.length === 0) return [];
  try {
    return await queryFooters(db, paths, names);
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    if (paths.length === 1) throw unreadable(names[0], causeOf(error));
    for (const [i, path] of paths.entries()) await readFooters(db, [path], [names[i]]);
    throw error;
  }
}

/** One column's bytes in one row group, which holds the file's rows from `firstRow` up to `endRow`. */
export interface ColumnChunk {
  leaf: number;
  start: number;
  size: number;
  firstRow: number;
  endRow: number;
}

/** Some columns of a file, in the rows from `start` up to `end`. */
export interface Wanted {
  columns: readonly { leaves: number }[];
  wanted: number[];
  start: number;
  end: number;
}

export function chunksOf(db: Database, path: string): Promise<ColumnChunk[]> {
  return db.rows<ColumnChunk>(
    `WITH chunks AS (SELECT * FROM parquet_metadata(${pathList([path])})),
       groups AS (SELECT row_group_id, row_group_num_rows AS size, sum(size) OVER (ORDER BY row_group_id)::BIGINT AS last
                  FROM chunks WHERE column_id = 0)
     SELECT column_id AS leaf, least(data_page_offset, if(dictionary_page_offset >= 4, dictionary_page_offset, NULL)) AS start,
       total_compressed_size AS size, last - groups.size AS "firstRow", last AS "endRow"
     FROM chunks JOIN groups USING (row_group_id)`,
  );
}

export function selectChunks(chunks: ColumnChunk[], { columns, wanted, start, end }: Wanted): ColumnChunk[] {
  const first = firstLeaves(columns);
  const leaves = new Set(
    wanted.flatMap((i) => Array.from({ length: columns[i].leaves }, (_, leaf) => first[i] + leaf)),
  );
  return chunks.filter(({ leaf, firstRow, endRow }) => endRow > start && firstRow < end && leaves.has(leaf));
}

export function rangeOf({ start, size }: ColumnChunk): ByteRange {
  return [start, start + size];
}

/** Adds some columns to the copy at `path`, which holds the footer. A local file needs no copy. */
export async function fetchColumns(db: Database, file: StoredFile, path: string, wanted: Wanted): Promise<void> {
  const store = await storeOf(file.location);
  if (store.remote) await store.fetch(file, path, selectChunks(await chunksOf(db, path), wanted).map(rangeOf));
}

/** A FROM item with the columns renamed f0, f1, …, so that no user's name can shadow `file_row_number`. */
export function positional(paths: string[], columns: readonly FileColumn[]): string {
  const nanoseconds = columns.some(({ storedAs, type }) => storedAs === 'INT96' && type === 'TIMESTAMP_NS');
  const names = columns.map((_, i) => `f${i}`);
  return `${readParquet(paths, nanoseconds ? ", int96_as = 'timestamp_ns'" : '')} t(${names.join(', ')})`;
}
