/** Checks a classifier's shape and every index in it. */
import * as z from 'zod/mini';
import { isSoundTree } from '../../algorithms/forest/vote';
import { countExtracted, shapeOf } from '../../algorithms/reduction/view';
import { fieldsOf } from '../encoding/fields';
import { LIMITS } from '../limits';
import { kindOf } from '../tables/types';
import type { ClassifierModel } from './model';
import { arrayOf, columnSchema, demand, parseModel } from './shapes';

function classifierSchema(): z.ZodMiniType<ClassifierModel> {
  const [name, u8, i32] = [z.string(), arrayOf(Uint8Array), arrayOf(Int32Array)];
  const projection = z.optional(z.object({ inputs: i32, weights: arrayOf(Float32Array) }));
  const group = z.object({
    reduction: z.object({ columns: i32, firstGroup: z.int(), projection }),
    trees: z.array(i32),
  });
  return z.object({
    kind: z.literal('classifier'),
    method: name,
    columns: z.array(columnSchema()),
    sparse: z.optional(z.object({ name, indices: i32 })),
    label: name,
    // It goes into SQL.
    labelType: name.check(z.refine((type) => kindOf(type) !== 'other')),
    classes: z.array(name).check(z.minLength(2), z.maxLength(LIMITS.classes)),
    positive: z.optional(name),
    threshold: z.optional(z.number()),
    bins: z.object({ starts: i32, tops: arrayOf(Float64Array), ranks: u8, isSet: u8 }),
    groups: z.array(group).check(z.minLength(1), z.maxLength(LIMITS.trees)),
  });
}

export function checkClassifier(value: unknown): ClassifierModel {
  const model = parseModel(classifierSchema(), value);
  const { columns, sparse, classes, positive, bins, groups } = model;
  const { starts, tops, ranks, isSet } = bins;
  const features = fieldsOf(columns).length + (sparse?.indices.length ?? 0);
  const sized = isSet.length === features && starts.length === features + 1 && starts[features] === tops.length;
  const ordered = starts.every((start, f) => (f ? start - starts[f - 1] >= 2 && start - starts[f - 1] <= 256 : !start));
  demand(sized && ordered && ranks.length === tops.length, 'bins');
  demand(new Set(classes).size === classes.length && (positive === undefined || classes.includes(positive)), 'classes');
  const areKnown = (some?: Int32Array): boolean => !some || some.every((f) => f >= 0 && f < features);
  for (const { reduction, trees } of groups) {
    const extracted = countExtracted(reduction);
    const fits = Number.isInteger(extracted) && reduction.columns.length + extracted <= 1 << 16;
    demand(fits && areKnown(reduction.columns) && areKnown(reduction.projection?.inputs), 'features');
    const { levels } = shapeOf(bins, reduction);
    demand(trees.length <= LIMITS.trees && trees.every((tree) => isSoundTree(tree, levels, classes.length)), 'trees');
  }
  return model;
}
