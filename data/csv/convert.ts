/** Converts a text table to Parquet. */
import { type Database, QueryError } from '../duckdb/database';
import { literal, pathList } from '../duckdb/sql';
import { LIMITS } from '../limits';
import type { Scratch } from '../store/store';
import type { TableOptions } from '../tables/options';
import { detectDialect } from './dialect';
import { isJson, withJsonRows } from './json';
import { readHead, type TextFile } from './text';
import { tidy } from './tidy';
import { type TextRows, Typist } from './typing';

export interface Converted {
  /** The Parquet file's own columns are f0, f1, …. */
  names: string[];
  empty: number[];
  warnings: string[];
}

function readCsv(path: string, types: string[], { delimiter = ',', hasHeader = false }): string {
  const columns = types.map((type, i) => `f${i}: '${type}'`).join(', ');
  return `read_csv(${pathList([path])}, auto_detect = false, hive_partitioning = false, columns = {${columns}},
    delim = ${literal(delimiter)}, quote = '"', escape = '"', header = ${hasHeader}, compression = 'none',
    max_line_size = ${LIMITS.lineBytes}, buffer_size = ${LIMITS.lineBytes})`;
}

/** DuckDB reads a strict file directly. Any other is first tidied by a slower parser, which also explains its faults. */
export async function convertText(
  db: Database,
  file: TextFile,
  out: string,
  options: TableOptions,
  scratch: Scratch,
): Promise<Converted> {
  const head = await readHead(file, options.encoding);
  const write = async (rows: TextRows, warnings: string[] = []): Promise<Converted> => {
    const typist = new Typist(db, rows, options);
    await db.unoptimized(() => typist.write(out));
    return { names: rows.names, empty: typist.empty, warnings: [...warnings, ...typist.warnings] };
  };
  if (isJson(file.name, head.text)) return withJsonRows(db, file, scratch, options.encoding, write);
  const dialect = detectDialect(file.name, head, options);
  const { names, delimiter, rows, spaced } = dialect;
  const writeFrom = (path: string, layout: Parameters<typeof readCsv>[2]): Promise<Converted> => {
    const typedFrom = (types: string[]): string => readCsv(path, types, layout);
    const from = typedFrom(names.map(() => 'VARCHAR'));
    return write({ file: file.name, from, typedFrom, names, delimiter, head: rows, trim: spaced }, dialect.warnings);
  };
  if (dialect.regular && !options.encoding) {
    try {
      return await writeFrom(file.path, dialect);
    } catch (error) {
      if (!(error instanceof QueryError) || error.isOurs) throw error;
    }
  }
  const strict = scratch.file('.csv');
  await tidy(file, dialect, strict, options.encoding);
  return writeFrom(strict, {});
}
