import { InputError } from '../data/errors';
import type { Stage } from './run';
import { classColumns } from './stages/classes';
import { labelSource } from './stages/columns';
import { exampleStages } from './stages/examples';
import { forestStages } from './stages/forest';
import { listFiles, readStage } from './stages/plan';
import { resultStages } from './stages/publish';
import { reductionStages } from './stages/reduction';
import { requireRows } from './stages/sample';
import { checkOutput } from './stages/scoring';
import { trainedScorer } from './stages/trained';

export const trainStages: Stage[] = [
  {
    name: 'list',
    async reduce(task) {
      if (task.settings.label === undefined)
        throw new InputError('train needs the column of classes: --label COL. In an svmlight file it is named label.');
      await listFiles(task);
    },
  },
  readStage(async (table, { settings }) => {
    requireRows(table);
    labelSource(table, settings.label);
    checkOutput(table, settings, classColumns({ classes: [], labelType: 'VARCHAR' }, -1));
  }),
  ...exampleStages,
  ...reductionStages,
  ...forestStages,
  ...resultStages(trainedScorer),
];
