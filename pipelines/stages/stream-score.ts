/** Scores each shard of a stream, warmed on the rows before it, and gives the summary its part about the stream. */
import { WARM_UP } from '../../algorithms/stream/epochs';
import { counted } from '../../data/errors';
import { StreamScorer } from '../../data/stream/scorer';
import { bucketsOf } from '../../data/stream/timeline';
import type { Stage } from '../run';
import { ANOMALY_COLUMNS, anomalyFindings, judgedAnomalies } from './anomalies';
import { labelSource, VERDICTS } from './columns';
import type { Scorer } from './judge';
import { loadShard, TABLE } from './plan';
import { resultStages } from './publish';
import { LAST_FILE, pastOf } from './stream-past';
import { STREAM_PLAN } from './stream-plan';

const scorer: Scorer = {
  async plan(run) {
    const [table, { sources }] = await Promise.all([TABLE.load(run), STREAM_PLAN.load(run)]);
    return { sources, label: labelSource(table, run.job.settings.label), results: ANOMALY_COLUMNS };
  },

  async judge({ run }, shard) {
    const { settings, columns } = await STREAM_PLAN.load(run);
    const stream = new StreamScorer(settings, columns, await pastOf(run, shard));
    let next = (await loadShard(run, shard)).firstRow;
    return (batch, rowIds) => {
      if (rowIds[0] !== next) throw new Error(`Row ${rowIds[0]} came out of order, in place of row ${next}`);
      const found = stream.score(batch, rowIds.length);
      next += rowIds.length;
      return { ...judgedAnomalies(found), unseen: found.unseen };
    };
  },

  async findings({ run, settings }, tally, label) {
    const { settings: own, rowsBefore, previousFile = null } = await STREAM_PLAN.load(run);
    const [lastFile, verdicts] = await Promise.all([
      LAST_FILE.load(run),

      VERDICTS.load(run),
    ]);
    const warmUpRows = Math.min(tally.rows, Math.max(0, WARM_UP - rowsBefore));
    const { warnings = [], ...measured } = anomalyFindings(tally, label, settings.positive);
    if (warmUpRows > 0 && warmUpRows === tally.rows)
      warnings.push(`No row has a score, since a stream warms up on its first ${counted(WARM_UP)} rows.`);
    else if (tally.rows > 0 && !verdicts.some(({ role }) => role === 'feature'))
      warnings.push('No column is a feature, so no row stands out. To use one, state its type: --type NAME=number.');
    const stream = {
      ...own,
      rowsBefore,
      previousFile,
      lastFile,
      warmUpRows,
      timeline: bucketsOf(tally.glimpse.timeline),
    };
    return { ...measured, warnings, stream };
  },
};

export const streamResultStages: Stage[] = resultStages(scorer);
