import * as z from 'zod/mini';
import { positive, reading, top, writing } from './common';
import { share, text } from './declare';

export const PREDICT_OPTIONS = z.strictObject({
  model: text('FILE', 'a model.shardwood (required)'),
  top,
  label: text('COL', "a column of known answers, for metrics only (default: the model's, if the input has it)"),
  positive,
  threshold: share('P', "predict the positive class above this probability (default: the model's)"),
  ...writing,
  ...reading,
});
