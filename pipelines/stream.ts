import type { Stage } from './run';
import { refuseSparse } from './stages/columns';
import { listStage, readStage } from './stages/plan';
import { pastStages } from './stages/stream-past';
import { planStream } from './stages/stream-plan';
import { streamResultStages } from './stages/stream-score';

export const streamStages: Stage[] = [
  listStage,
  readStage((table, task) => {
    refuseSparse(table, task.settings);
    return planStream(table, task);
  }),
  ...pastStages,
  ...streamResultStages,
];
