/** The stages that apply a model to every row: find the cut for `--top`, then write each shard's results. */
import { STRUCT } from '@duckdb/node-api';
import { type Cut, cutBelow, keepTop, passes, type Ranked } from '../../algorithms/top';
import { copyToParquet, groupRowsFor, identifier } from '../../data/duckdb/sql';
import type { Cells } from '../../data/encoding/batch';
import { FieldReader, fieldsOf } from '../../data/encoding/fields';
import { counted, InputError } from '../../data/errors';
import { LIMITS } from '../../data/limits';
import type { Rows } from '../../data/model/anomalies';
import type { Model } from '../../data/model/model';
import { type AlertShape, pickAlerts } from '../../data/results/alerts';
import { keptColumns, SOURCE_COLUMNS } from '../../data/results/columns';
import { storeOf } from '../../data/store/store';
import { findColumn } from '../../data/tables/schema';
import { type Source, SourceArguments, sourcesOf } from '../../data/tables/sources';
import { readShard, type Table } from '../../data/tables/table';
import { gather } from '../gather';
import type { Settings } from '../options';
import { type Run, type Stage, shared } from '../run';
import { labelSource, matchColumns } from './columns';
import { type Judge, judgeOf, type ResultColumns, resultColumnsOf } from './judge';
import { MODEL } from './model';
import { countShards, loadShard, scanShard, TABLE } from './plan';
import { Tallier, type Tally } from './tally';

const CUT = shared<Cut>('top-cut');

/** How a run's results are laid out. */
export interface Scoring {
  table: Table;
  model: Model;
  sources: Source[];
  label?: Source;
  kept: number[];
  results: ResultColumns;
  shape: AlertShape;
}

/** Refuses, before any work is done, options that the result could not follow. */
export function checkOutput(table: Table, settings: Settings, results: ResultColumns): number[] {
  const { top = 0 } = settings;
  if (top > LIMITS.top && top < table.rows)
    throw new InputError(`--top is ${counted(top)}, and the limit is ${counted(LIMITS.top)}.`);
  return keptColumns(table, settings, Object.keys(results.types));
}

export function scoringOf(run: Run): Promise<Scoring> {
  return run.once('scoring', async () => {
    const { settings } = run.job;
    const [table, model] = await Promise.all([TABLE.load(run), MODEL.load(run)]);
    const results = resultColumnsOf(model);
    const kept = checkOutput(table, settings, results);
    const own = [...SOURCE_COLUMNS, ...Object.keys(results.types)];
    const names = [...kept.map((i) => table.columns[i].name), ...own.map((name) => settings.resultPrefix + name)];
    const field = (name: string): string => `f${kept.length + own.indexOf(name)}`;
    const rowBytes = 16 * own.length + (kept.length ? table.bytes / Math.max(1, table.rows) : 0);
    const modelLabel =
      model.label !== undefined && findColumn(sourcesOf(table), model.label) >= 0 ? model.label : undefined;
    const label = labelSource(table, settings.label ?? modelLabel);
    const shape = { names, flag: field(results.flag), score: field(results.score), rowBytes };
    return { table, model, sources: matchColumns(table, model.columns), label, kept, results, shape };
  });
}

/** The run's judge, and a reader of the rows that it takes. */
function judgingOf(run: Run): Promise<{ judge: Judge; read(batch: Cells[], count: number): Rows }> {
  return run.once('judging', async () => {
    const model = await MODEL.load(run);
    const reader = new FieldReader(model.columns);
    return { judge: judgeOf(model), read: (batch, count) => ({ count, batch, values: reader.read(batch) }) };
  });
}

const rankStage: Stage<Ranked> = {
  name: 'rank',
  map: {
    async count(run) {
      const { top = 0 } = run.job.settings;
      return top > 0 && top < (await TABLE.load(run)).rows ? countShards(run) : 0;
    },
    async task(task, index) {
      const [{ sources }, { judge, read }] = await Promise.all([scoringOf(task.run), judgingOf(task.run)]);
      const parts: Ranked[] = [];
      await scanShard(task, index, sources, (rowIds, batch) => {
        parts.push({ scores: judge(read(batch, rowIds.length), rowIds, () => false).scores, rows: rowIds.slice() });
      });
      return keepTop(parts, task.settings.top ?? 0);
    },
  },
};

const cutStage = gather(
  'cut',
  rankStage,
  async (parts, { settings: { top = 0 } }) => {
    let held: Ranked[] = [];
    let size = 0;
    for await (const part of parts) {
      held.push(part);
      size += part.rows.length;
      if (size > 2 * top) [held, size] = [[keepTop(held, top)], top];
    }
    return keepTop(held, top);
  },
  (top, { run }) => CUT.save(run, cutBelow(top)),
);

async function cutOf(run: Run, rows: number): Promise<Cut | undefined> {
  const { top } = run.job.settings;
  if (top === undefined) return undefined;
  return top > 0 && top < rows ? CUT.load(run) : { score: top ? -1 : 2, lastRow: -1 };
}

export function partName(index: number, parts: number): string {
  return `rows/part-${String(index).padStart(Math.max(5, String(parts - 1).length), '0')}.parquet`;
}

export const scoreStage: Stage<Tally> = {
  name: 'score',
  map: {
    count: countShards,
    async task(task, index) {
      const { run, db, scratch } = task;
      const { table, model, sources, label, kept, results, shape } = await scoringOf(run);
      const [{ judge, read }, shard, cut] = await Promise.all([
        judgingOf(run),
        loadShard(run, index),
        cutOf(run, table.rows),
      ]);
      const args = new SourceArguments(label ? [...sources, label] : sources);
      const tallier = new Tallier(fieldsOf(model.columns), label?.name);
      const values = [
        ...kept.map((i) => `c${i}`),
        ...SOURCE_COLUMNS,
        ...Object.keys(results.types).map((name) => `result.${identifier(name)}`),
      ];
      const select = values.map((value, i) => `${value} AS ${identifier(shape.names[i])}`).join(', ');
      const path = scratch.file('.parquet');
      await readShard({ ...task, table, shard }, [...kept, ...args.columns], (from) =>
        db.runWith(
          STRUCT(results.types),
          (visit) =>
            copyToParquet(
              `SELECT ${select} FROM (SELECT *, ${visit}(${args.sql.join(', ')}) AS result FROM ${from})`,
              path,
              groupRowsFor(shape.rowBytes),
            ),
          (chunk, output) => {
            const { rowIds, batch } = args.read(chunk);
            const rows = read(batch, chunk.count);
            const judged = judge(rows, rowIds, cut && ((score, row) => passes(cut, score, rowIds[row])));
            judged.write(output);
            tallier.add(rows, judged, batch[sources.length]);
          },
        ),
      );
      const tally = tallier.finish();
      if (tally.rows !== shard.rows)
        throw new InputError(
          `${shard.pieces[0].name} does not have the number of rows that its footer states. Write it again.`,
        );
      // The first shard's alerts give the columns even if there are none.
      if (tally.flagged > 0 || index === 0) {
        const picked = scratch.file('.parquet');
        await pickAlerts(db, shape, { path, firstRow: shard.firstRow }, picked);
        tally.alerts.push(await run.keep(`alerts/${index}.parquet`, picked));
      }
      await (await storeOf(run.job.out)).putFile(`${run.job.out}/${partName(index, table.shards)}`, path);
      return tally;
    },
  },
};

export const scoreStages: Stage[] = [rankStage, cutStage, scoreStage];
