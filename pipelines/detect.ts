import type { Stage } from './run';
import { ANOMALY_COLUMNS } from './stages/anomalies';
import { modelScorer } from './stages/apply';
import { labelSource, refuseSparse } from './stages/columns';
import { encodeSample, isolationStages } from './stages/isolation';
import { listStage, readStage } from './stages/plan';
import { resultStages } from './stages/publish';
import { requireRows, sampleStages } from './stages/sample';
import { checkOutput } from './stages/scoring';

export const detectStages: Stage[] = [
  listStage,
  readStage(async (table, { settings }) => {
    labelSource(table, settings.label);
    checkOutput(table, settings, ANOMALY_COLUMNS);
    requireRows(table);
    refuseSparse(table, settings);
  }),
  ...sampleStages(encodeSample),
  ...isolationStages,
  ...resultStages(modelScorer),
];
