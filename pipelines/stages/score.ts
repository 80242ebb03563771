/** The stage that writes each shard's rows with their results. */
import { passes } from '../../algorithms/top';
import { copyToParquet, groupRowsFor, identifier } from '../../data/duckdb/sql';
import { InputError } from '../../data/errors';
import { alertCap, FILES_AT_ONCE, narrowed, pickAlerts } from '../../data/results/alerts';
import { SOURCE_COLUMNS } from '../../data/results/columns';
import { storeOf } from '../../data/store/store';
import { SourceArguments } from '../../data/tables/sources';
import { readShard } from '../../data/tables/table';
import type { Settings } from '../options';
import type { Stage, Task } from '../run';
import type { Scorer } from './judge';
import { countShards, loadShard } from './plan';
import { scoresBriefly, scoringOf } from './scoring';
import { Tallier, type Tally } from './tally';
import { cutOf } from './top';

export function partName(index: number, parts: number): string {
  return `rows/part-${String(index).padStart(Math.max(5, String(parts - 1).length), '0')}.parquet`;
}

async function scoreShard<S extends Settings>(scorer: Scorer<S>, task: Task<S>, index: number): Promise<Tally> {
  const { run, db, scratch } = task;
  const { table, sources, label, kept, results, shape } = await scoringOf(run, scorer);
  const [shard, cut] = await Promise.all([loadShard(run, index), cutOf(run)]);
  const judge = await scorer.judge(task, index);
  const args = new SourceArguments(label ? [...sources, label] : sources);
  const tallier = new Tallier(sources.length, table.rows, label?.name);
  const values = [
    ...kept.map((i) => `c${i}`),
    ...SOURCE_COLUMNS,
    ...Object.keys(results.types).map((name) => (results.select?.[name] ?? String)(`result.${identifier(name)}`)),
  ];
  const select = values.map((value, i) => `${value} AS ${identifier(shape.names[i])}`).join(', ');
  const path = scratch.file('.parquet');
  await readShard({ ...task, table, shard }, [...kept, ...args.columns], (from) =>
    db.runWith(
      results.types,
      (visit) =>
        copyToParquet(
          `SELECT ${select} FROM (SELECT *, ${visit}(${args.sql.join(', ')}) AS result FROM ${from})`,
          path,
          groupRowsFor(shape.rowBytes),
        ),
      (chunk, output) => {
        const { rowIds, batch } = args.read(chunk);
        const judged = judge(batch, rowIds, cut && ((score, row) => passes(cut, score, rowIds[row])));
        judged.write(output);
        tallier.add(rowIds, batch, judged);
      },
    ),
  );
  const tally = tallier.finish();
  if (tally.rows !== shard.rows)
    throw new InputError(
      `${shard.pieces[0].name} does not have the number of rows that its footer states. Write it again.`,
    );
  const [store, location] = [await storeOf(run.job.out), `${run.job.out}/${partName(index, table.shards)}`];
  // The first shard gives the alerts their columns even if there are none.
  const hasAlerts = tally.flagged > 0 || index === 0;
  // Local parts are read again at the end if they are few, or if most of their flagged rows will not be alerts.
  const picksNow = store.remote || (table.shards > FILES_AT_ONCE && tally.flagged <= alertCap(shape) / 8);
  if (hasAlerts && picksNow) {
    const picked = scratch.file('.parquet');
    await pickAlerts(db, narrowed(shape, tally.flaggedScores), [path], picked);
    tally.alerts.push(await run.keep(`alerts/${index}.parquet`, picked));
  }
  const part = await store.putFile(location, path);
  if (hasAlerts && !picksNow) tally.alerts.push(part);
  return tally;
}

export function scoreStage<S extends Settings>(scorer: Scorer<S>): Stage<Tally, S> {
  return {
    name: 'score',
    map: { count: countShards, isBrief: scoresBriefly, task: (task, index) => scoreShard(scorer, task, index) },
  };
}
