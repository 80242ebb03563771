import type { Graph } from './graph';

export interface Test {
  feature: number;
  /** How the feature must compare with the cut to pass. */
  mode: 'LEQ' | 'GT' | 'EQ';
  cut: number;
  missingPasses?: boolean;
  /** The next node. Several tests may share a `yes`, but onnxruntime lets none share a `no`. */
  yes: number;
  no: number;
}

/** A tree's nodes are numbered from 0, its root. A leaf adds to some of the targets. */
export type TreeNode = Test | { adds: [target: number, value: number][] };

/** The sums of the trees' leaves, as doubles, for a matrix of double features. */
export function sumTrees(graph: Graph, features: string, trees: TreeNode[][], targets: number): string {
  const nodes = trees.flatMap((own, tree) =>
    own.map((node, id) => ({
      tree,
      id,
      split: 'cut' in node ? node : undefined,
      adds: 'adds' in node ? node.adds : [],
    })),
  );
  const adds = nodes.flatMap(({ tree, id, adds }) => adds.map(([target, value]) => ({ tree, id, target, value })));
  const sums = graph.apply('TreeEnsembleRegressor', [features], {
    n_targets: { int: targets },
    nodes_treeids: { ints: nodes.map(({ tree }) => tree) },
    nodes_nodeids: { ints: nodes.map(({ id }) => id) },
    nodes_modes: { strings: nodes.map(({ split }) => (split ? `BRANCH_${split.mode}` : 'LEAF')) },
    nodes_featureids: { ints: nodes.map(({ split }) => split?.feature ?? 0) },
    nodes_values_as_tensor: { tensor: { type: 'double', values: nodes.map(({ split }) => split?.cut ?? 0) } },
    nodes_truenodeids: { ints: nodes.map(({ split }) => split?.yes ?? 0) },
    nodes_falsenodeids: { ints: nodes.map(({ split }) => split?.no ?? 0) },
    nodes_missing_value_tracks_true: { ints: nodes.map(({ split }) => Number(split?.missingPasses ?? false)) },
    target_treeids: { ints: adds.map(({ tree }) => tree) },
    target_nodeids: { ints: adds.map(({ id }) => id) },
    target_ids: { ints: adds.map(({ target }) => target) },
    target_weights_as_tensor: { tensor: { type: 'double', values: adds.map(({ value }) => value) } },
  });
  return graph.cast(sums, 'double');
}
