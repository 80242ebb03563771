/** Scores each shard of a stream, warmed on the rows before it, and gives the summary its part about the stream. */
import { WARM_UP } from '../../algorithms/stream/epochs';
import { counted } from '../../data/errors';
import { StreamScorer } from '../../data/stream/scorer';
import type { StreamSettings } from '../../data/stream/state';
import {
  addTimelines,
  bucketsOf,
  countRows,
  emptyTimeline,
  type Timeline,
  type TimelineBucket,
} from '../../data/stream/timeline';
import { gather } from '../gather';
import { outputName, type Stage, shared, type Task } from '../run';
import { ANOMALY_COLUMNS, anomalyFindings, judgedAnomalies } from './anomalies';
import { labelSource, VERDICTS } from './columns';
import type { Scorer } from './judge';
import { countShards, loadShard, TABLE } from './plan';
import { resultStages } from './publish';
import { LAST_FILE, pastOf } from './stream-past';
import { STREAM_PLAN } from './stream-plan';

export interface StreamSummary extends StreamSettings {
  /** The rows that the state had learned before this run, and the last file of them. */
  rowsBefore: number;
  previousFile: string | null;
  /** The last file that the new state has learned. */
  lastFile: string | null;
  /** This run's rows that have no score. */
  warmUpRows: number;
  timeline: TimelineBucket[];
}

declare module '../summary' {
  interface Summary {
    stream?: StreamSummary;
  }
}

const TIMELINE = shared<Timeline>('stream-timeline');

/** A shard's timeline is counted as it is scored, and is stored like the output of a stage of this name. */
const shardTimelines: Stage<Timeline> = {
  name: 'shard-timelines',
  map: { count: countShards, task: async (task) => timelines.get(task) as Timeline },
};
const timelines = new WeakMap<Task, Timeline>();

const scorer: Scorer = {
  async plan(run) {
    const [table, { sources }] = await Promise.all([TABLE.load(run), STREAM_PLAN.load(run)]);
    return { sources, label: labelSource(table, run.job.settings.label), results: ANOMALY_COLUMNS };
  },

  async judge(task, shard) {
    const { run } = task;
    const [table, { settings, columns }] = await Promise.all([TABLE.load(run), STREAM_PLAN.load(run)]);
    const stream = new StreamScorer(settings, columns, await pastOf(run, shard));
    const timeline = emptyTimeline(table.rows);
    timelines.set(task, timeline);
    let next = (await loadShard(run, shard)).firstRow;
    return (batch, rowIds) => {
      if (rowIds[0] !== next) throw new Error(`Row ${rowIds[0]} came out of order, in place of row ${next}`);
      const found = stream.score(batch, rowIds.length);
      const judged = judgedAnomalies(found);
      countRows(timeline, next, judged.scores, judged.flags);
      next += rowIds.length;
      return { ...judged, unseen: found.unseen };
    };
  },

  async findings({ run, settings }, tally, label) {
    const { settings: own, rowsBefore, previousFile = null } = await STREAM_PLAN.load(run);
    const [lastFile, timeline, verdicts] = await Promise.all([
      LAST_FILE.load(run),
      TIMELINE.load(run),
      VERDICTS.load(run),
    ]);
    const warmUpRows = Math.min(tally.rows, Math.max(0, WARM_UP - rowsBefore));
    const { warnings = [], ...measured } = anomalyFindings(tally, label, settings.positive);
    if (warmUpRows > 0 && warmUpRows === tally.rows)
      warnings.push(`No row has a score, since a stream warms up on its first ${counted(WARM_UP)} rows.`);
    else if (tally.rows > 0 && !verdicts.some(({ role }) => role === 'feature'))
      warnings.push('No column is a feature, so no row stands out. To use one, state its type: --type NAME=number.');
    const stream = { ...own, rowsBefore, previousFile, lastFile, warmUpRows, timeline: bucketsOf(timeline) };
    return { ...measured, warnings, stream };
  },
};

async function mergeTimelines(parts: AsyncIterable<Timeline>): Promise<Timeline> {
  let whole: Timeline | undefined;
  for await (const part of parts) whole = whole ? addTimelines(whole, part) : part;
  return whole as Timeline;
}

/** Makes the scoring stage store each shard's timeline too, and follows it with their merge. */
function withTimeline(stage: Stage): Stage[] {
  const { name, map } = stage;
  if (name !== 'score' || !map) return [stage];
  const task = async (own: Task, index: number): Promise<unknown> => {
    const tally = await map.task(own, index);
    await own.run.write(outputName(shardTimelines, index), await shardTimelines.map?.task(own, index));
    return tally;
  };
  return [
    { ...stage, map: { ...map, task } },
    gather('timeline', shardTimelines, mergeTimelines, (whole, { run }) => TIMELINE.save(run, whole)),
  ];
}

export const streamResultStages: Stage[] = resultStages(scorer).flatMap(withTimeline);
