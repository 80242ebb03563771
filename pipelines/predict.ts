import type { Stage } from './run';
import { modelScorer } from './stages/apply';
import { modelVerdicts, VERDICTS } from './stages/columns';
import { copyModel, MODEL } from './stages/model';
import { listFiles, readStage } from './stages/plan';
import { resultStages } from './stages/publish';
import { scoringOf } from './stages/scoring';

export const predictStages: Stage[] = [
  {
    name: 'list',
    async reduce(task) {
      await copyModel(task.run, task.settings.model as string);
      await listFiles(task);
    },
  },
  readStage(async (table, { run, settings }) => {
    const [{ label, sources }, { columns }] = await Promise.all([scoringOf(run, modelScorer), MODEL.load(run)]);
    VERDICTS.save(run, modelVerdicts(table, settings, columns, label, sources[columns.length]));
  }),
  ...resultStages(modelScorer),
];
