/** An isolation forest as an ONNX graph. Its cuts are moved back to the columns' own units, exactly. */
import { gridStep, meanPath, PATH_STEP, splitOfNodes } from '../../algorithms/isolation/tree';
import { BLOCK } from '../../algorithms/kernels/layout';
import { BlockMapper, type Scale } from '../../algorithms/scale';
import { fieldsOf } from '../encoding/fields';
import { InputError } from '../errors';
import type { DetectorModel } from '../model/model';
import { addFields, lookUp } from './fields';
import { Graph } from './graph';
import { sumTrees, type TreeNode } from './trees';

/** The greatest value that scales to a step of at most `cut`, by bisection through the real scaling. */
function rawCut(mapper: BlockMapper, feature: number, scale: Scale, cut: number): number {
  let [low, high] = [-1e6, 1e6].map((far) =>
    Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, scale.centre + far * scale.spread)),
  );
  for (let middle = low / 2 + high / 2; middle > low && middle < high; middle = low / 2 + high / 2) {
    mapper.input[0] = middle;
    mapper.map(feature, 1);
    if (gridStep(mapper.block[feature * BLOCK]) <= cut) low = middle;
    else high = middle;
  }
  return low;
}

export function isolationGraph({ columns, encoding: { features }, detector }: DetectorModel): Graph {
  if (detector.ensemble || features.length === 0) {
    throw new InputError(
      features.length
        ? 'ONNX export covers trees alone, and the ensemble also measures distances and residuals. Fit with --method le-iforest or iforest, or score with loadModel.'
        : 'This model reads no column, so there is nothing to export.',
    );
  }
  const graph = new Graph();
  const [fields, values] = [fieldsOf(columns), addFields(graph, columns)];
  const matrix = graph.stack(
    features.map((feature) => {
      const value = values[feature.field];
      if ('scale' in feature) return value;
      return lookUp(
        graph,
        feature.lookup.map(gridStep),
        fields[feature.field].levels ? value : graph.cast(graph.apply('IsNaN', [value]), 'int64'),
      );
    }),
  );
  const mapper = new BlockMapper(features.map((own) => ({ masked: false, ...own })));
  const { trees, sampleSize } = detector.forest;
  const nodes = trees.map((tree) =>
    Array.from(splitOfNodes(tree), (split, node): TreeNode => {
      if (split < 0) return { adds: [[0, tree.path[node]]] };
      const [feature, cut] = [tree.feature[split], tree.cut[split]];
      const own = features[feature];
      return {
        feature,
        cut: 'scale' in own ? rawCut(mapper, feature, own.scale, cut) : cut,
        mode: 'LEQ',
        yes: 2 * split + 1,
        no: 2 * split + 2,
        missingPasses: cut >= 0,
      };
    }),
  );
  const steps = graph.apply('Reshape', [
    sumTrees(graph, matrix, nodes, 1),
    graph.constant({ type: 'int64', values: [-1] }),
  ]);
  const score = graph.apply('Exp', [
    graph.apply('Mul', [steps, graph.scalar((-Math.LN2 * PATH_STEP) / (trees.length * meanPath(sampleSize)))]),
  ]);
  graph.output('anomaly_score', 'double', score);
  // Another runtime's exponential may differ in its last digit, and a score can equal the threshold.
  graph.output('is_anomaly', 'bool', graph.apply('Greater', [score, graph.scalar(detector.threshold + 1e-12)]));
  return graph;
}
