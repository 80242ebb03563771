import * as z from 'zod/mini';
import { MAX_DEPTH } from '../../algorithms/forest/layout';
import { reading, seed, trees, writing } from './common';
import { choice, share, text, whole, withDefault } from './declare';

export const TRAIN_OPTIONS = z.strictObject({
  label: text('COL', 'the column of classes to learn (required)'),
  reduction: withDefault(choice(['auto', 'none', 'select', 'extract'], 'how to reduce the features'), 'auto'),
  grouping: choice(
    ['split', 'tree', 'none'],
    'when to draw features from two groups in proportion (default: split, after a reduction; the paper: tree)',
  ),
  classWeight: choice(['balanced', 'none'], 'balanced gives every class the same total weight (default: none)'),
  positive: text('VALUE', 'the class that matters (default: the rarer of two)'),
  threshold: share('P', 'predict the positive class above this probability, and store that in the model'),
  top: whole(0, Number.MAX_SAFE_INTEGER, 'predict the positive class for exactly its N likeliest rows'),
  seed,
  trees,
  maxDepth: whole(1, MAX_DEPTH, 'the most splits from a root to a leaf (default: no limit)'),
  minLeaf: whole(1, 1e6, 'the fewest drawn rows in a leaf (default: 1, or as auto chooses)'),
  splitFeatures: whole(1, 65_535, 'features tried at a split (default: the square root of all, or as auto chooses)'),
  cut: choice(['best', 'random'], 'where a feature is cut (default: best, or as auto chooses)'),
  ...writing,
  ...reading,
});
