/** The last stage: merges the shards' tallies and alerts, and says what was found. */
import { counted } from '../../data/errors';
import { alertCap, mergeAlerts, narrowed, resultRows } from '../../data/results/alerts';
import { RANK_COLUMN, SOURCE_COLUMNS } from '../../data/results/columns';
import { storeOf } from '../../data/store/store';
import { findColumn } from '../../data/tables/schema';
import { sourcesOf } from '../../data/tables/sources';
import { version } from '../../package.json';
import type { Pictures } from '../../report/input';
import { gather } from '../gather';
import type { Settings } from '../options';
import type { Stage, Task } from '../run';
import { type ColumnSummary, FINDINGS, PICTURES, type TopRow } from '../summary';
import { VERDICTS } from './columns';
import type { Scorer } from './judge';
import { scatterOf } from './pictures';
import { scoreStage } from './score';
import { type Scoring, scoringOf } from './scoring';
import { addTallies, type Tally } from './tally';
import { topStages } from './top';

/** How many rows the summary lists, and how many the report does. */
const TOP_ROWS = 10;
const REPORTED_ROWS = 50;
const DRIVERS = 10;
const THREADED_BYTES = 16 << 20;
const PUBLISH = 'publish';

async function mergeTallies(
  { shape, label }: Scoring,
  parts: AsyncIterable<Tally>,
  { run, db, scratch }: Task,
  own: string,
): Promise<Tally> {
  let total: Tally | undefined;
  for await (const part of parts) total = total ? addTallies(total, part, label?.name) : part;
  const tally = total as Tally;
  if (tally.alerts.length <= 1 || own === PUBLISH) return tally;
  const merged = await mergeAlerts(db, scratch, narrowed(shape, tally.flaggedScores), tally.alerts);
  return { ...tally, alerts: [await run.keep(`alerts/${own}.parquet`, merged)] };
}

/** The alerts' column of reasons, if they have one. */
function reasonsField({ kept, results }: Scoring): string | undefined {
  const place = Object.keys(results.types).indexOf('anomaly_reasons');
  return place < 0 ? undefined : `f${kept.length + SOURCE_COLUMNS.length + place}`;
}

async function driversOf({ db }: Task, scoring: Scoring, alerts: string): Promise<Pictures['drivers']> {
  const reasons = reasonsField(scoring);
  if (!reasons) return [];
  const rows = await db.rows<{ name: string; part: number }>(
    `SELECT reason."column" AS name, sum(reason.share) / greatest(sum(sum(reason.share)) OVER (), 1e-9) AS part
     FROM (SELECT unnest(${reasons}) AS reason FROM ${resultRows(scoring.shape, [alerts])}) GROUP BY name ORDER BY part DESC, name LIMIT ${DRIVERS}`,
  );
  return rows.map(({ name, part }) => [name, part]);
}

function topRows({ db, settings }: Task, scoring: Scoring, alerts: string): Promise<TopRow[]> {
  const { kept, table, shape } = scoring;
  const ids = (settings.id ?? []).map(
    (name) => `coalesce(f${kept.indexOf(findColumn(table.columns, name))}::VARCHAR, '')`,
  );
  const reasons = reasonsField(scoring);
  return db.rows<TopRow>(
    `SELECT f${kept.length} AS file, f${kept.length + 1} AS row, [${ids.join(', ')}]::VARCHAR[] AS ids, ${shape.score} AS score
       ${reasons ? `, ${reasons} AS reasons` : ''} FROM ${resultRows(shape, [alerts])} LIMIT ${REPORTED_ROWS}`,
  );
}

async function describeColumns(
  { run }: Task,
  { table, sources, kept }: Scoring,
  tally: Tally,
): Promise<ColumnSummary[]> {
  const verdicts = await VERDICTS.load(run);
  const counts = new Map(
    sources.map(({ name }, i) => [name, { missing: tally.missing[i], unseen: tally.unseen[i] || undefined }]),
  );
  const isKept = new Set(kept);
  const read = sourcesOf(table).map(({ name, type, column }, i): ColumnSummary => {
    const { changes } = table.columns[column];
    return {
      name,
      type,
      ...verdicts[i],
      ...counts.get(name),
      changes: isKept.has(column) && changes.length ? changes : undefined,
    };
  });
  return [
    ...read,
    ...table.dropped.map((name): ColumnSummary => ({ name, role: 'dropped', reason: 'it is named by --drop' })),
  ];
}

async function publish<S extends Settings>(scorer: Scorer<S>, tally: Tally, task: Task<S>): Promise<void> {
  const { run, db, scratch, settings } = task;
  const scoring = await scoringOf(run, scorer);
  const { table, label, shape } = scoring;
  const merged = await db.withThreads(table.bytes > THREADED_BYTES ? run.threads : 1, () =>
    mergeAlerts(db, scratch, narrowed(shape, tally.flaggedScores), tally.alerts, settings.resultPrefix + RANK_COLUMN),
  );
  const alerts = Math.min(tally.flagged, alertCap(shape));
  const { warnings = [], ...own } = await scorer.findings(task, tally, label);
  const capped =
    alerts < tally.flagged
      ? [`alerts.parquet holds only the highest ${counted(alerts)} flagged rows. rows/ has them all.`]
      : [];
  const [top, drivers, columns] = [
    await topRows(task, scoring, merged),
    await driversOf(task, scoring, merged),
    await describeColumns(task, scoring, tally),
  ];
  await (await storeOf(run.job.out)).putFile(`${run.job.out}/alerts.parquet`, merged);
  const features = new Set(columns.filter(({ role }) => role === 'feature').map(({ name }) => name));
  const { glimpse } = tally;
  PICTURES.save(run, {
    top,
    drivers,
    histogram: [...glimpse.histogram],
    scatter: scatterOf(glimpse, scoring.sources, features, drivers),
  });
  FINDINGS.save(run, {
    tool: 'shardwood',
    version,
    pipeline: run.job.pipeline,
    rows: tally.rows,
    flagged: tally.flagged,
    alerts,
    files: table.files,
    shards: table.shards,
    ...own,
    top: top.slice(0, TOP_ROWS),
    columns,
    warnings: [...table.warnings, ...warnings, ...capped],
    settings,
  });
}

/** The stages that end every pipeline. */
export function resultStages<S extends Settings>(scorer: Scorer<S>): Stage<unknown, S>[] {
  const score = scoreStage(scorer);
  const merge = async (parts: AsyncIterable<Tally>, task: Task<S>, own: string): Promise<Tally> =>
    mergeTallies(await scoringOf(task.run, scorer), parts, task, own);
  return [...topStages(scorer), score, gather(PUBLISH, score, merge, (tally, task) => publish(scorer, tally, task))];
}
