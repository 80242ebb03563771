/** Converts a text table to Parquet. */
import { type Database, QueryError } from '../duckdb/database';
import { literal, pathList } from '../duckdb/sql';
import { LIMITS } from '../limits';
import type { Scratch } from '../store/store';
import type { TableOptions } from '../tables/options';
import { detectDialect } from './dialect';
import { readHead, type TextFile } from './text';
import { tidy } from './tidy';
import { Typist } from './typing';

export interface Converted {
  /** The Parquet file's own columns are f0, f1, …. */
  names: string[];
  empty: number[];
  warnings: string[];
}

function readCsv(path: string, width: number, { delimiter = ',', hasHeader = false, gzip = false }): string {
  const columns = Array.from({ length: width }, (_, i) => `f${i}: 'VARCHAR'`).join(', ');
  return `read_csv(${pathList([path])}, auto_detect = false, hive_partitioning = false, columns = {${columns}},
    delim = ${literal(delimiter)}, quote = '"', escape = '"', header = ${hasHeader}, compression = '${gzip ? 'gzip' : 'none'}',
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
  const dialect = detectDialect(file.name, await readHead(file, options.encoding), options);
  const { names, delimiter, rows, spaced } = dialect;
  const write = async (from: string): Promise<Converted> => {
    const typist = new Typist(db, { file: file.name, from, names, delimiter, head: rows, trim: spaced }, options);
    await db.unoptimized(() => typist.write(out));
    return { names, empty: typist.empty, warnings: [...dialect.warnings, ...typist.warnings] };
  };
  if (dialect.regular && !options.encoding) {
    try {
      return await write(readCsv(file.path, names.length, { ...dialect, gzip: file.gzip }));
    } catch (error) {
      if (!(error instanceof QueryError) || error.isOurs) throw error;
    }
  }
  const strict = scratch.file('.csv');
  await tidy(file, dialect, strict, options.encoding);
  return write(readCsv(strict, names.length, {}));
}
