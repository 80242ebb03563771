import { detectStages } from './detect';
import type { PipelineName } from './options';
import { predictStages } from './predict';
import type { Stage } from './run';
import { streamStages } from './stream';
import { trainStages } from './train';

/** Each pipeline, as the list of stages that both the laptop and Step Functions run. */
export const PIPELINES: Record<PipelineName, Stage[]> = {
  detect: detectStages,
  predict: predictStages,
  stream: streamStages,
  train: trainStages,
};
