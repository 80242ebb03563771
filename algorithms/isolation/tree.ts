import { clamp } from '../arrays';
import { GRID, LEAF_BITS } from '../kernels/layout';

/**
 * An isolation tree. Node 0 is the root, and the children of split s are nodes 2s + 1 and 2s + 2.
 * A row goes to the second child when its grid step is above the cut.
 */
export interface IsolationTree {
  /** For each split: the node it splits, its feature, and its cut. */
  node: Uint16Array;
  feature: Uint16Array;
  cut: Int16Array;
  /** For each node: the path length of a row that ends there, in steps of `PATH_STEP`, and its share of the weight. */
  path: Uint16Array;
  share: Float32Array;
}

export interface IsolationForest {
  /** The rows that each tree was grown on. */
  sampleSize: number;
  trees: IsolationTree[];
}

export const LONGEST_PATH = (1 << LEAF_BITS) - 1;
export const PATH_STEP = 1 / 32;

/** The grid step of a scaled value. A missing value takes the median's. */
export function gridStep(scaled: number): number {
  return clamp(Math.floor(scaled * GRID) || 0, -32767, 32767);
}

/** c(n): the mean path length in a random tree of n rows. n may be a weight, and so a fraction. */
export function meanPath(n: number): number {
  if (n <= 2) return Math.max(0, n - 1);
  return Math.max(1, 2 * (Math.log(n - 1) + 0.5772156649) - (2 * (n - 1)) / n);
}

/** For each node, the split that divides it, or −1 for a leaf. */
export function splitOfNodes(tree: IsolationTree): Int16Array {
  const splits = new Int16Array(tree.path.length).fill(-1);
  for (let split = 0; split < tree.node.length; split++) splits[tree.node[split]] = split;
  return splits;
}
