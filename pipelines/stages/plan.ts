/** The stages that start every pipeline: list the input, read its footers or convert it, and plan the shards. */
import { sum } from '../../algorithms/arrays';
import type { Cells } from '../../data/encoding/batch';
import { InputError } from '../../data/errors';
import { batches } from '../../data/parallel';
import { type InputFile, listInputs } from '../../data/tables/inputs';
import { type Format, hasParquetName, type InspectedFile, inspectFiles } from '../../data/tables/inspect';
import { SchemaBuilder } from '../../data/tables/schema';
import { type Shard, ShardPlanner } from '../../data/tables/shards';
import { type Source, SourceArguments } from '../../data/tables/sources';
import { readShard, type Table } from '../../data/tables/table';
import type { PipelineName } from '../options';
import { outputs, type Run, type Stage, shared, type Task } from '../run';

export interface Listing {
  batches: number;
  files: number;
  bytes: number;
  warnings: string[];
}

export const LISTING = shared<Listing>('listing');
export const TABLE = shared<Table>('table');

/** A worker takes a while to start and to warm up. It pays once it has this much of a table to work on. */
export const THREAD_BYTES: Record<PipelineName, number> = {
  detect: 12 << 20,
  predict: 4 << 20,
  stream: 4 << 20,
  train: 512 << 10,
};

const FILES_A_TASK = 100;
/** Text, or a Parquet file that may have to be rewritten, is work in proportion to its size. */
const BYTES_A_TASK = 64 << 20;
const SHARDS_A_PAGE = 100;
const MOST_WARNINGS = 20;

function gigabytes(bytes: number): string {
  return `${Number((bytes / 1e9).toPrecision(3))} GB`;
}

function batchFiles(files: InputFile[]): InputFile[][] {
  const grouped: InputFile[][] = [];
  let work = 0;
  for (const file of files) {
    const own = hasParquetName(file.name) ? file.size / 16 : file.size;
    if ((grouped.at(-1)?.length ?? FILES_A_TASK) === FILES_A_TASK || work + own > BYTES_A_TASK) {
      grouped.push([]);
      work = 0;
    }
    grouped.at(-1)?.push(file);
    work += own;
  }
  return grouped;
}

/** Fixes the list of files, and their versions, for the whole run. */
export async function listFiles({ run }: Task): Promise<void> {
  const { inputs, caps } = run.job;
  const { files, warnings } = await listInputs(inputs);
  const bytes = sum(files.map((file) => file.size));
  if (caps && bytes > caps.inputBytes) {
    throw new InputError(
      `The input is ${gigabytes(bytes)}, and this deployment takes up to ${gigabytes(caps.inputBytes)}. Split it, or raise maxInputBytes.`,
    );
  }
  for (const file of files)
    if (/\.(?!parq|pq)\w+$/i.test(file.name)) checkSize(run, file, file.name.endsWith('.gz') ? 'gzip' : 'text');
  const grouped = batchFiles(files);
  for (const [index, batch] of grouped.entries()) run.write(`files/${index}`, batch);
  LISTING.save(run, { batches: grouped.length, files: files.length, bytes, warnings });
}

function checkSize({ job: { caps } }: Run, { name, size }: InputFile, format: Format): void {
  const cap = caps?.convertedBytes[format];
  if (!cap || size <= cap) return;
  const what = { text: 'plain text', gzip: 'gzipped text', parquet: 'Parquet with row groups this large' }[format];
  throw new InputError(
    `${name} is ${gigabytes(size)}, and one function converts up to ${gigabytes(cap)} of ${what}. Split it into a folder of smaller files.`,
  );
}

export const listStage: Stage = { name: 'list', reduce: listFiles };

/** Plans the table, and stores its shards in pages, so that no task reads a plan that grows with the input. */
export async function planTable(run: Run, inspected: AsyncIterable<InspectedFile[]>, listing: Listing): Promise<Table> {
  const { settings, pipeline, fullShards } = run.job;
  const schema = new SchemaBuilder();
  const sharing = {
    threads: run.threads,
    inputBytes: listing.bytes,
    threadBytes: Math.max(4 << 20, THREAD_BYTES[pipeline]),
  };
  const planner = new ShardPlanner(settings.shardRows, run.threads > 1 && !fullShards ? sharing : undefined);
  const warnings = [...listing.warnings];
  let files = 0;
  for await (const batch of inspected) {
    for (const file of batch) {
      planner.add(file, schema.add(file));
      warnings.push(...file.warnings.slice(0, Math.max(0, MOST_WARNINGS - warnings.length)));
      files++;
    }
  }
  const shards = planner.finish();
  const joined = schema.finish(settings);
  const table = {
    ...joined,
    files,
    rows: planner.rows,
    bytes: planner.bytes,
    shards: shards.length,
    warnings: [...warnings, ...joined.warnings.slice(0, MOST_WARNINGS)],
  };
  for (const [page, some] of batches(shards, SHARDS_A_PAGE).entries()) run.write(`shards/${page}`, some);
  TABLE.save(run, table);
  return table;
}

/** `check` sees the planned table before any more work is done on it. */
export function readStage(check: (table: Table, task: Task) => Promise<void>): Stage<InspectedFile[]> {
  const stage: Stage<InspectedFile[]> = {
    name: 'read',
    map: {
      count: async (run) => (await LISTING.load(run)).batches,
      async task({ run, settings, db, scratch }, index) {
        const files = await run.read<InputFile[]>(`files/${index}`);
        const alone = (await LISTING.load(run)).batches === 1 && sum(files.map((file) => file.size)) > BYTES_A_TASK / 4;
        return db.withThreads(alone ? run.threads : 1, () =>
          inspectFiles(
            {
              db,
              scratch,
              options: settings,
              keep: (path, file) => run.keep(`converted/${index}-${file}.parquet`, path),
              checkSize: (file, format) => checkSize(run, file, format),
            },
            files,
          ),
        );
      },
    },
    async reduce(task) {
      const { run } = task;
      await check(await planTable(run, outputs(run, stage), await LISTING.load(run)), task);
    },
  };
  return stage;
}

export async function countShards(run: Run): Promise<number> {
  return (await TABLE.load(run)).shards;
}

/** For a stage that does little more than read each shard. */
export const SCAN = { count: countShards, isBrief: (): boolean => true };

export async function loadShard(run: Run, index: number): Promise<Shard> {
  return (await run.load<Shard[]>(`shards/${Math.floor(index / SHARDS_A_PAGE)}`))[index % SHARDS_A_PAGE];
}

/** Hands `visit` the rows of a shard, a batch at a time. */
export async function scanShard(
  task: Task,
  index: number,
  sources: readonly Source[],
  visit: (rowIds: Float64Array, batch: Cells[]) => void,
): Promise<void> {
  const { run, db } = task;
  const args = new SourceArguments(sources);
  const [table, shard] = await Promise.all([TABLE.load(run), loadShard(run, index)]);
  await readShard({ ...task, table, shard }, args.columns, (from) =>
    db.scan(args.sql, from, (chunk) => {
      const { rowIds, batch } = args.read(chunk);
      visit(rowIds, batch);
    }),
  );
}
