/** Quoting, so that a user's path or name stays text in a query. */

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''").replaceAll('\0', "' || chr(0) || '")}'`;
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** A list of paths for a reader, which would otherwise take them as globs. */
export function pathList(paths: readonly string[]): string {
  return `[${paths.map((path) => literal(path.replace(/[*?[]/g, '[$&]'))).join(', ')}]`;
}

/** Reads Parquet files. Without the option, a parent folder `x=5/` would overwrite a column `x`. */
export function readParquet(paths: readonly string[], options = ''): string {
  return `read_parquet(${pathList(paths)}, hive_partitioning = false${options})`;
}

/**
 * Writes a query's rows as Parquet V1 with snappy. Small row groups keep memory flat, and a small dictionary limit
 * stops early on columns that a dictionary cannot help.
 */
export function copyToParquet(query: string, path: string, groupRows: number): string {
  const options =
    'FORMAT parquet, COMPRESSION snappy, PARQUET_VERSION v1, WRITE_BLOOM_FILTER false, USE_TMP_FILE false';
  return `COPY (${query}) TO ${literal(path)} (${options}, DICTIONARY_SIZE_LIMIT ${Math.min(4096, groupRows / 8)}, ROW_GROUP_SIZE ${groupRows})`;
}

/** Rows to a written row group, for rows of about this many bytes. */
export function groupRowsFor(rowBytes: number): number {
  return 2048 * Math.max(1, Math.min(60, Math.floor((16 << 20) / (2048 * Math.max(1, rowBytes)))));
}
