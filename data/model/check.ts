/** Checks a model's shape and every index in it, so that no file can send a kernel or a loop astray. */
import * as z from 'zod/mini';
import { foldedWidth } from '../../algorithms/anomaly/fold';
import { GROUPS, REFERENCE_HEAD } from '../../algorithms/kernels/layout';
import type { Baseline } from '../encoding/drift';
import { fieldsOf } from '../encoding/fields';
import { LIMITS } from '../limits';
import { checkClassifier } from './check-classifier';
import type { DetectorModel, Model } from './model';
import { arrayOf, columnSchema, demand, parseModel } from './shapes';

function modelSchema(): z.ZodMiniType<DetectorModel> {
  const name = z.string();
  const scale = z.object({ centre: z.number(), spread: z.number().check(z.positive()) });
  const index = z.int().check(z.nonnegative());
  const [u16, i16, f32] = [arrayOf(Uint16Array), arrayOf(Int16Array), arrayOf(Float32Array)];
  const feature = z.union([
    z.object({ field: index, scale }),
    z.object({ field: index, lookup: f32, rarity: z.boolean() }),
  ]);
  const tree = z.object({ node: u16, feature: u16, cut: i16, path: u16, share: f32 });
  return z.object({
    kind: z.literal('detector'),
    method: z.string(),
    columns: z.array(columnSchema()),
    label: z.optional(name),
    encoding: z.object({ features: z.array(feature), typical: arrayOf(Float64Array) }),
    detector: z.object({
      forest: z.object({
        sampleSize: z.int().check(z.gte(2)),
        trees: z.array(tree).check(z.minLength(1), z.maxLength(LIMITS.trees)),
      }),
      ensemble: z.optional(
        z.object({
          relations: z.object({ centre: f32, precision: f32 }),
          neighbours: z.object({ width: index, references: i16, starts: arrayOf(Uint32Array) }),
          blend: z.object({ forest: scale, distance: scale, relative: scale, residual: scale, consensus: scale }),
        }),
      ),
      threshold: z.number(),
    }),
  });
}

function checkDetector({ columns, encoding, detector }: DetectorModel): void {
  const fields = fieldsOf(columns);
  const { features, typical } = encoding;
  const fits = features.every(
    (feature) =>
      feature.field < fields.length &&
      ('scale' in feature || feature.lookup.length === Math.max(1, fields[feature.field].levels) + 1),
  );
  demand(fits && typical.length === fields.length && features.length < 1 << 16, 'features');
  for (const { node, feature, cut, path, share } of detector.forest.trees) {
    const sized =
      [feature, cut].every(({ length }) => length === node.length) &&
      [path, share].every(({ length }) => length === 2 * node.length + 1);
    demand(
      sized &&
        node.length < 256 &&
        node.every((parent, split) => parent <= 2 * split && feature[split] < features.length),
      'trees',
    );
  }
  if (!detector.ensemble) return;
  const { relations, neighbours } = detector.ensemble;
  const { width, starts, references } = neighbours;
  demand(
    width === foldedWidth(features.length) &&
      relations.centre.length === width &&
      relations.precision.length === width * width,
    'relations',
  );
  const ordered = starts.length === GROUPS + 1 && starts.every((start, i) => start >= (starts[i - 1] ?? 0));
  demand(ordered && starts[GROUPS] * (width + REFERENCE_HEAD) === references.length, 'reference rows');
}

function checkBaselines(value: unknown, { columns }: Model): Baseline[] {
  const baseline = z.object({ edges: arrayOf(Float64Array), shares: arrayOf(Float32Array), rows: z.number() });
  const { baselines } = parseModel(z.object({ baselines: z.array(baseline) }), value);
  demand(
    baselines.length === fieldsOf(columns).length &&
      baselines.every(({ edges, shares }) => edges.length < 64 && shares.length < 64),
    'baselines',
  );
  return baselines;
}

export function checkModel(value: unknown): Model {
  const model =
    (value as Model | null)?.kind === 'classifier' ? checkClassifier(value) : parseModel(modelSchema(), value);
  if (model.kind === 'detector') checkDetector(model);
  return { ...model, baselines: checkBaselines(value, model) };
}
