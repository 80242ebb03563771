import * as z from 'zod/mini';
import { CUT_RULES, SPLIT_RULES } from '../../algorithms/isolation/rules';
import { label, positive, reading, seed, top, trees, writing } from './common';
import { choice, share, withDefault } from './declare';

export const DETECT_OPTIONS = z.strictObject({
  method: withDefault(choice(['ensemble', 'le-iforest', 'iforest'], 'the detector'), 'ensemble'),
  rate: share('R', 'set the stored threshold so that this share of rows is flagged'),
  top,
  label,
  positive,
  seed,
  trees,
  split: choice(SPLIT_RULES, 'how a tree picks a column (default: low-entropy; the paper: highest-entropy)'),
  cut: choice(CUT_RULES, 'where a tree cuts (default: sparse; the paper: the other three)'),
  ...writing,
  ...reading,
});
