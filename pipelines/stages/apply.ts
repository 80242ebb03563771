/** Applies the run's model to its table. */

import { InputError } from '../../data/errors';
import { votesOf } from '../../data/model/classes';
import { findColumn } from '../../data/tables/schema';
import { sourcesOf } from '../../data/tables/sources';
import { ANOMALY_COLUMNS, anomalyFindings, detectorJudge } from './anomalies';
import { classFindings, classJudge, classPlan } from './classes';
import { labelSource, matchColumns } from './columns';
import type { Scorer } from './judge';
import { MODEL, MODEL_HASH } from './model';
import { driftOf } from './pictures';
import { TABLE } from './plan';

export const modelScorer: Scorer = {
  async plan(run) {
    const [table, model] = await Promise.all([TABLE.load(run), MODEL.load(run)]);
    const known = model.label !== undefined && findColumn(sourcesOf(table), model.label) >= 0 ? model.label : undefined;
    const label = labelSource(table, run.job.settings.label ?? known);
    if (model.kind === 'classifier') return classPlan(table, model, run.job.settings, label);
    if ('threshold' in run.job.settings && run.job.settings.threshold !== undefined)
      throw new InputError('--threshold is for a model of train. To flag more or fewer anomalies, use --top.');
    return { sources: matchColumns(table, model.columns), label, results: ANOMALY_COLUMNS };
  },

  judge: ({ run }) =>
    run.once('judge', async () => {
      const model = await MODEL.load(run);
      return model.kind === 'detector' ? detectorJudge(model) : classJudge(model, run.job.settings, votesOf(model));
    }),

  async findings({ run, settings }, tally, label) {
    const [model, hash] = await Promise.all([MODEL.load(run), MODEL_HASH.load(run)]);
    const own =
      model.kind === 'classifier'
        ? classFindings(model, settings, tally, label)
        : { threshold: model.detector.threshold, ...anomalyFindings(tally, label, settings.positive) };
    const { columns, baselines = [] } = model;
    const drift =
      run.job.pipeline === 'predict'
        ? driftOf(tally.glimpse, matchColumns(await TABLE.load(run), columns), columns, baselines)
        : undefined;
    return { ...own, drift, model: { hash, kind: model.kind, method: model.method } };
  },
};
