import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { literal, readParquet } from '../data/duckdb/sql';
import { runLocally } from '../pipelines/local/job';

const root = mkdtempSync(join(tmpdir(), 'shardwood-test-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export const CLI = join(__dirname, '../dist/cli.js');

/** A path in a new, empty folder. */
export function fresh(name = 'out') {
  return join(mkdtempSync(join(root, 'case-')), name);
}

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export const file = (name, content) => write(fresh(name), content);

const connection = DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' }).then((db) =>
  db.connect(),
);

/** Rows as JSON has them: 64-bit integers, decimals and times are text. */
export async function sql(query) {
  return (await (await connection).runAndReadAll(query)).getRowObjectsJson();
}

export async function parquet(query, path = fresh('table.parquet'), options = '') {
  mkdirSync(dirname(path), { recursive: true });
  await sql(`COPY (${query}) TO ${literal(path)} (FORMAT parquet${options})`);
  return path;
}

export const rowsOf = (out, columns = '*') =>
  sql(`SELECT ${columns} FROM read_parquet(${literal(`${out}/rows/*.parquet`)}, hive_partitioning = false)`);
export const alertsOf = (out) => sql(`FROM ${readParquet([`${out}/alerts.parquet`])}`);
export const scoresOf = async (out) => (await rowsOf(out, 'anomaly_score')).map((row) => row.anomaly_score);
export const summaryOf = (out) => JSON.parse(readFileSync(`${out}/summary.json`, 'utf8'));

/** Runs a pipeline in this process, and returns its summary with `out`. */
export async function run(pipeline, input, options = {}) {
  const out = options.out ?? fresh();
  return { ...(await runLocally(pipeline, [input].flat(), { threads: 1, ...options, out })), out };
}

/** Runs the built command. */
export function cli(args, options = {}) {
  return spawnSync(process.execPath, [CLI, ...args.map(String)], { encoding: 'utf8', maxBuffer: 1 << 28, ...options });
}
