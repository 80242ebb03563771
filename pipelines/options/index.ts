import type * as z from 'zod/mini';
import { InputError } from '../../data/errors';
import type { Settings } from './common';
import { parseOptions } from './declare';
import { DETECT_OPTIONS } from './detect';
import { PREDICT_OPTIONS } from './predict';
import { STREAM_OPTIONS } from './stream';
import { TRAIN_OPTIONS } from './train';

export { RUN_OPTIONS, type Settings } from './common';
export { flagOf, type OptionHelp, optionHelp, parseOptions } from './declare';

export const OPTIONS = {
  detect: DETECT_OPTIONS,
  train: TRAIN_OPTIONS,
  predict: PREDICT_OPTIONS,
  stream: STREAM_OPTIONS,
};

export type PipelineName = keyof typeof OPTIONS;
/** A pipeline's options as a user gives them. */
export type OptionsOf<P extends PipelineName> = z.input<(typeof OPTIONS)[P]>;
/** With the defaults filled in. */
export type SettingsOf<P extends PipelineName> = z.output<(typeof OPTIONS)[P]>;

export function settingsFor<P extends PipelineName>(pipeline: P, given: unknown): SettingsOf<P> {
  const settings = parseOptions(OPTIONS[pipeline], given) as SettingsOf<P>;
  const { rate, top, model } = settings as Settings & { rate?: number };
  if (rate !== undefined && top !== undefined)
    throw new InputError('--rate and --top each decide what is flagged. Give only one.');
  if (pipeline === 'predict' && !model) throw new InputError('predict needs a model: --model FILE.');
  return settings;
}
