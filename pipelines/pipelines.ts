/** Each pipeline, as the list of stages that both the laptop and Step Functions run. */
import type { PipelineName } from './options';
import type { Stage } from './run';
import { labelSource, modelVerdicts, VERDICTS } from './stages/columns';
import { encodeSample, isolationStages } from './stages/isolation';
import { ANOMALY_COLUMNS } from './stages/judge';
import { copyModel } from './stages/model';
import { listFiles, listStage, readStage } from './stages/plan';
import { publishStage } from './stages/publish';
import { requireRows, sampleStages } from './stages/sample';
import { checkOutput, scoreStages, scoringOf } from './stages/score';

const detect: Stage[] = [
  listStage,
  readStage(async (table, { settings }) => {
    labelSource(table, settings.label);
    checkOutput(table, settings, ANOMALY_COLUMNS);
    requireRows(table);
  }),
  ...sampleStages(encodeSample),
  ...isolationStages,
  ...scoreStages,
  publishStage,
];

const predict: Stage[] = [
  {
    name: 'list',
    async reduce(task) {
      await copyModel(task.run, task.settings.model as string);
      await listFiles(task);
    },
  },
  readStage(async (table, { run, settings }) => {
    const { model, label } = await scoringOf(run);
    await VERDICTS.save(run, modelVerdicts(table, settings, model.columns, label));
  }),
  ...scoreStages,
  publishStage,
];

export const PIPELINES: Record<PipelineName, Stage[]> = { detect, predict };
