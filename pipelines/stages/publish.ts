/** The last stage: merges the shards' tallies and alerts, and says what was found. */
import { readParquet } from '../../data/duckdb/sql';
import { fieldsOf } from '../../data/encoding/fields';
import { counted } from '../../data/errors';
import { alertCap, mergeAlerts, writeAlerts } from '../../data/results/alerts';
import { RANK_COLUMN } from '../../data/results/columns';
import { storeOf } from '../../data/store/store';
import { findColumn } from '../../data/tables/schema';
import { sourcesOf } from '../../data/tables/sources';
import { version } from '../../package.json';
import { gather } from '../gather';
import type { Task } from '../run';
import { type ColumnSummary, FINDINGS, type TopRow } from '../summary';
import { VERDICTS } from './columns';
import { anomalyMetrics } from './labels';
import { MODEL_HASH } from './model';
import { type Scoring, scoreStage, scoringOf } from './score';
import { addTallies, type Tally } from './tally';

const TOP_ROWS = 10;

async function mergeTallies(parts: AsyncIterable<Tally>, { run, db, scratch }: Task, own: string): Promise<Tally> {
  const { shape, label } = await scoringOf(run);
  let total: Tally | undefined;
  for await (const part of parts) total = total ? addTallies(total, part, label?.name) : part;
  const tally = total as Tally;
  if (tally.alerts.length <= 1) return tally;
  return {
    ...tally,
    alerts: [await run.keep(`alerts/${own}.parquet`, await mergeAlerts(db, scratch, shape, tally.alerts))],
  };
}

function topRows({ db, settings }: Task, { kept, table, shape, results }: Scoring, alerts: string): Promise<TopRow[]> {
  const ids = (settings.id ?? []).map(
    (name) => `coalesce(f${kept.indexOf(findColumn(table.columns, name))}::VARCHAR, '')`,
  );
  const reasons = Object.keys(results.types).indexOf('anomaly_reasons');
  return db.rows<TopRow>(
    `SELECT f${kept.length} AS file, f${kept.length + 1} AS row, [${ids.join(', ')}]::VARCHAR[] AS ids, ${shape.score} AS score
       ${reasons < 0 ? '' : `, f${kept.length + 2 + reasons} AS reasons`} FROM ${readParquet([alerts])} LIMIT ${TOP_ROWS}`,
  );
}

async function describeColumns(
  { run }: Task,
  { table, model, sources, kept }: Scoring,
  tally: Tally,
): Promise<ColumnSummary[]> {
  const verdicts = await VERDICTS.load(run);
  const counts = new Map<string, Pick<ColumnSummary, 'missing' | 'unseen'>>();
  fieldsOf(model.columns).forEach(({ column, part }, field) => {
    counts.set(sources[column].name, {
      missing: tally.missing[field],
      unseen: part === 'category' ? tally.unseen[field] : undefined,
    });
  });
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

async function publish(tally: Tally, task: Task): Promise<void> {
  const { run, db, scratch, settings } = task;
  const scoring = await scoringOf(run);
  const { table, model, label, shape } = scoring;
  const merged = await mergeAlerts(db, scratch, shape, tally.alerts);
  const path = scratch.file('.parquet');
  await writeAlerts(db, shape, merged, settings.resultPrefix + RANK_COLUMN, path);
  await (await storeOf(run.job.out)).putFile(`${run.job.out}/alerts.parquet`, path);
  const alerts = Math.min(tally.flagged, alertCap(shape));
  const measured = label && anomalyMetrics(label.name, tally.labels, settings.positive);
  const capped =
    alerts < tally.flagged
      ? [`alerts.parquet holds only the highest ${counted(alerts)} flagged rows. rows/ has them all.`]
      : [];
  await FINDINGS.save(run, {
    tool: 'shardwood',
    version,
    pipeline: run.job.pipeline,
    rows: tally.rows,
    flagged: tally.flagged,
    alerts,
    files: table.files,
    shards: table.shards,
    threshold: model.detector.threshold,
    label: label && measured && { column: label.name, positive: measured.positive },
    metrics: measured?.metrics,
    model: { hash: await MODEL_HASH.load(run), kind: model.kind, method: model.method },
    top: await topRows(task, scoring, merged),
    columns: await describeColumns(task, scoring, tally),
    warnings: [...table.warnings, ...(measured?.warnings ?? []), ...capped],
    settings,
  });
}

export const publishStage = gather('publish', scoreStage, mergeTallies, publish);
