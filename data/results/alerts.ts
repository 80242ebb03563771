/** The flagged rows, highest first. Each shard picks its own, and those are merged a few files at a time. */
import type { Database } from '../duckdb/database';
import { copyToParquet, groupRowsFor, identifier, readParquet } from '../duckdb/sql';
import { LIMITS } from '../limits';
import { batches, mapLimited } from '../parallel';
import { type Scratch, type StoredFile, storeOf } from '../store/store';
import { distinctNames } from '../tables/schema';

/** A result's columns, and which of them flag and rank its rows. */
export interface AlertShape {
  names: string[];
  /** An expression over the columns, named f0, f1, …. */
  flag: string;
  score: string;
  rowBytes: number;
}

const MOST_BYTES = 128 << 20;
const FILES_AT_ONCE = 16;

/** The most rows that alerts.parquet holds: fewer than the usual limit if they are very wide. */
export function alertCap({ rowBytes }: Pick<AlertShape, 'rowBytes'>): number {
  return Math.max(1000, Math.min(LIMITS.alerts, Math.floor(MOST_BYTES / rowBytes)));
}

async function writeTop(db: Database, shape: AlertShape, select: string, out: string): Promise<void> {
  const top = `${select} ORDER BY ${shape.score} DESC, row_id LIMIT ${alertCap(shape)}`;
  await db.run(copyToParquet(top, out, groupRowsFor(shape.rowBytes)));
}

/** Writes the flagged rows of one result file, with the table's row numbers. */
export async function pickAlerts(
  db: Database,
  shape: AlertShape,
  part: { path: string; firstRow: number },
  out: string,
): Promise<void> {
  const fields = shape.names.map((_, i) => `f${i}`).join(', ');
  const from = `${readParquet([part.path])} t(${fields})`;
  await writeTop(
    db,
    shape,
    `SELECT ${fields}, file_row_number + ${part.firstRow} AS row_id FROM ${from} WHERE ${shape.flag}`,
    out,
  );
}

/** Merges stored files of picked rows, and returns a local path. That may be one of the files itself. */
export async function mergeAlerts(
  db: Database,
  scratch: Scratch,
  shape: AlertShape,
  files: StoredFile[],
): Promise<string> {
  let merged: string[] = [];
  for (const batch of batches(files, FILES_AT_ONCE)) {
    const spares = batch.map(() => scratch.file('.parquet'));
    const paths = await mapLimited(batch.entries(), FILES_AT_ONCE, async ([i, file]) =>
      (await storeOf(file.location)).fetch(file, spares[i]),
    );
    if (files.length === 1) return paths[0];
    const out = scratch.file('.parquet');
    await writeTop(db, shape, `SELECT * FROM ${readParquet([...merged, ...paths])}`, out);
    await (await storeOf(out)).remove([...merged, ...spares]);
    merged = [out];
  }
  return merged[0];
}

/** Writes alerts.parquet from merged rows. The rank's name gives way to a column of the user's. */
export async function writeAlerts(
  db: Database,
  shape: AlertShape,
  merged: string,
  rankName: string,
  out: string,
): Promise<void> {
  const rank = identifier(distinctNames([...shape.names, rankName]).at(-1) as string);
  const columns = shape.names.map((name, i) => `f${i} AS ${identifier(name)}`).join(', ');
  const select = `SELECT ${columns}, t.file_row_number + 1 AS ${rank} FROM ${readParquet([merged])} t`;
  await db.run(copyToParquet(select, out, groupRowsFor(shape.rowBytes)));
}
