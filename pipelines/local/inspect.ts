/** What a run would make of a table, from one pass over it and without writing anything. */
import { mkdtempSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import * as z from 'zod/mini';
import { mergeSamples, sampleCells } from '../../data/encoding/sample';
import { absolute } from '../../data/tables/inputs';
import { sourcesOf } from '../../data/tables/sources';
import { kindOf } from '../../data/tables/types';
import { parseOptions, RUN_OPTIONS, settingsFor } from '../options';
import { label, reading, seed } from '../options/common';
import { project } from '../projection';
import { outputs, Run } from '../run';
import { candidatesOf, judgeTable } from '../stages/columns';
import { LISTING, listStage, readStage, TABLE } from '../stages/plan';
import { sampleStages } from '../stages/sample';
import type { ColumnSummary } from '../summary';
import { runStages, type Watch } from './engine';
import { usingScratch } from './job';

export const INSPECT_OPTIONS = z.strictObject({ label, seed, ...reading, threads: RUN_OPTIONS.shape.threads });

export type InspectOptions = z.input<typeof INSPECT_OPTIONS> & Watch;

export interface Inspection {
  rows: number;
  files: number;
  bytes: number;
  /** How a deployment would split it, if its files are as they are here. */
  plan: { shards: number; rowsPerShard: number; decodedBytes: number };
  /** A rough price of `detect` on Lambda. */
  estimatedDollars: number;
  columns: ColumnSummary[];
  warnings: string[];
}

export function inspect(
  paths: readonly string[],
  { onProgress, signal, ...given }: InspectOptions = {},
): Promise<Inspection> {
  const { threads = availableParallelism(), ...options } = parseOptions(INSPECT_OPTIONS, given);
  const settings = settingsFor('detect', options);
  const work = absolute(mkdtempSync(`${tmpdir()}/shardwood-`));
  return usingScratch(work, async () => {
    const run = new Run(
      { pipeline: 'detect', settings, inputs: paths.map(absolute), out: work, work, fullShards: true },
      `${work}/temp`,
      threads,
    );
    const [sample] = sampleStages(async () => undefined);
    await runStages(run, { onProgress, signal }, [listStage, readStage(async () => undefined), sample]);
    const [table, listing, whole] = await Promise.all([
      TABLE.load(run),
      LISTING.load(run),
      mergeSamples(outputs(run, sample)),
    ]);
    const candidates = candidatesOf(table, settings);
    const missing = new Map(candidates.map(({ name }, i) => [name, table.rows - whole.profile.present[i]]));
    const verdicts = judgeTable(
      table,
      settings,
      sampleCells(
        whole,
        candidates.map(({ type }) => kindOf(type)),
      ),
      whole.profile,
    );
    const columns = sourcesOf(table).map(({ name, type }, i) => ({
      name,
      type,
      role: verdicts[i].role,
      reason: verdicts[i].reason,
      missing: missing.get(name),
    }));
    const { rows, files, shards, bytes: decodedBytes, warnings } = table;
    return {
      rows,
      files,
      bytes: listing.bytes,
      plan: { shards, rowsPerShard: Math.ceil(rows / shards), decodedBytes },
      estimatedDollars: project({ rows, bytes: listing.bytes, decodedBytes, shards }).dollars,
      columns,
      warnings,
    };
  });
}
