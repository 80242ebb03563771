/** Applies the run's model to its table. */
import { findColumn } from '../../data/tables/schema';
import { sourcesOf } from '../../data/tables/sources';
import { ANOMALY_COLUMNS, anomalyFindings, detectorJudge } from './anomalies';
import { labelSource, matchColumns } from './columns';
import type { Scorer } from './judge';
import { MODEL, MODEL_HASH } from './model';
import { TABLE } from './plan';

export const modelScorer: Scorer = {
  async plan(run) {
    const [table, model] = await Promise.all([TABLE.load(run), MODEL.load(run)]);
    const known = model.label !== undefined && findColumn(sourcesOf(table), model.label) >= 0 ? model.label : undefined;
    const label = labelSource(table, run.job.settings.label ?? known);
    return { sources: matchColumns(table, model.columns), label, results: ANOMALY_COLUMNS };
  },

  judge: ({ run }) => run.once('judge', async () => detectorJudge(await MODEL.load(run))),

  async findings({ run, settings }, tally, label) {
    const [{ kind, method, detector }, hash] = await Promise.all([MODEL.load(run), MODEL_HASH.load(run)]);
    return {
      threshold: detector.threshold,
      ...anomalyFindings(tally, label, settings.positive),
      model: { hash, kind, method },
    };
  },
};
