/** The flagged rows, highest first, out of files that have the result's columns and come in the table's order. */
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
export const FILES_AT_ONCE = 16;

/** The most rows that alerts.parquet holds: fewer than the usual limit if they are very wide. */
export function alertCap({ rowBytes }: Pick<AlertShape, 'rowBytes'>): number {
  return Math.max(1000, Math.min(LIMITS.alerts, Math.floor(MOST_BYTES / rowBytes)));
}

/** Flagged rows are counted by score in this many equal bins. A power of two makes the edges exact. */
export const SCORE_BINS = 1024;

/** The shape that passes over the flagged rows which are too low to be alerts, so that they need no sorting. */
export function narrowed(shape: AlertShape, flaggedScores: Float64Array): AlertShape {
  let bin = SCORE_BINS;
  for (let left = alertCap(shape); left > 0 && bin > 0; ) left -= flaggedScores[--bin];
  return bin > 0 ? { ...shape, flag: `${shape.flag} AND ${shape.score} >= ${bin / SCORE_BINS}::DOUBLE` } : shape;
}

/** A FROM item of such files, with their columns named f0, f1, …. */
export function resultRows({ names }: AlertShape, paths: string[]): string {
  return `${readParquet(paths)} t(${names.map((_, i) => `f${i}`).join(', ')})`;
}

/** Ties keep their order, so picks can be picked from again. The rank's name gives way to a column of the user's. */
export async function pickAlerts(
  db: Database,
  shape: AlertShape,
  paths: string[],
  out: string,
  rankName?: string,
): Promise<void> {
  const { names, flag, score, rowBytes } = shape;
  const top = `FROM ${resultRows(shape, paths)} WHERE ${flag} ORDER BY ${score} DESC, file_index, file_row_number LIMIT ${alertCap(shape)}`;
  const named = distinctNames(rankName ? [...names, rankName] : names).map(identifier);
  const rows = rankName ? `SELECT *, row_number() OVER () FROM (${top})` : top;
  await db.run(copyToParquet(`FROM (${rows}) named(${named.join(', ')})`, out, groupRowsFor(rowBytes)));
}

/** Picks from stored files, a few at a time, and returns a local path. */
export async function mergeAlerts(
  db: Database,
  scratch: Scratch,
  shape: AlertShape,
  files: StoredFile[],
  rankName?: string,
): Promise<string> {
  const all = batches(files, FILES_AT_ONCE);
  let merged: string[] = [];
  for (const batch of all) {
    const spares = batch.map(() => scratch.file('.parquet'));
    const paths = await mapLimited(batch.entries(), FILES_AT_ONCE, async ([i, file]) =>
      (await storeOf(file.location)).fetch(file, spares[i]),
    );
    const out = scratch.file('.parquet');
    await pickAlerts(db, shape, [...merged, ...paths], out, batch === all.at(-1) ? rankName : undefined);
    await (await storeOf(out)).remove([...merged, ...spares]);
    merged = [out];
  }
  return merged[0];
}
