/** Runs an isolation forest on blocks of points, by compiling it to a program for the bit-sliced kernel. */
import { lowerBound, sum } from '../arrays';
import { BLOCK, LEAF_BITS } from '../kernels/layout';
import { Workspace } from '../kernels/workspace';
import {
  gridStep,
  type IsolationForest,
  type IsolationTree,
  LONGEST_PATH,
  meanPath,
  PATH_STEP,
  splitOfNodes,
} from './tree';

const MASK = BLOCK / 8;

/** A feature's distinct cuts, in order, and the addresses of its rank table and its masks. */
interface Column {
  cuts: Int16Array;
  ranks: number;
  masks: number;
}

function cutsByFeature(trees: IsolationTree[]): Map<number, Int16Array> {
  const cuts = new Map<number, Set<number>>();
  for (const tree of trees) {
    tree.feature.forEach((feature, split) => {
      cuts.set(feature, (cuts.get(feature) ?? new Set<number>()).add(tree.cut[split]));
    });
  }
  return new Map([...cuts].map(([feature, distinct]) => [feature, Int16Array.from(distinct).sort()]));
}

/** For each grid step from the first cut to one past the last, the number of cuts below it. */
function rankTable(cuts: Int16Array): Uint16Array {
  const ranks = new Uint16Array(cuts[cuts.length - 1] - cuts[0] + 2);
  for (let i = 0; i < cuts.length; i++) ranks.fill(i + 1, cuts[i] + 1 - cuts[0], (cuts[i + 1] ?? 32767) + 1 - cuts[0]);
  return ranks;
}

export class ForestScorer {
  private readonly kernels: Workspace['kernels'];
  private readonly columns = new Map<number, Column>();
  private readonly splits: Int16Array[];
  private readonly column: Float32Array;
  private readonly sums: Int32Array;
  private readonly nodes: number;
  private readonly planes: number;
  private readonly program: number;
  private readonly bits: number;

  constructor(private readonly forest: IsolationForest) {
    const { trees } = forest;
    const cuts = cutsByFeature(trees);
    const mostNodes = trees.reduce((most, tree) => Math.max(most, tree.path.length), 1);
    const programWords = sum(trees.map((tree) => (LEAF_BITS + 2) * (tree.node.length + 2)));
    const columnBytes = sum([...cuts.values()].map((c) => 2 * (c[c.length - 1] - c[0]) + MASK * (c.length + 3)));
    const space = new Workspace(4 * programWords + columnBytes + MASK * mostNodes);
    this.kernels = space.kernels;
    this.splits = trees.map(splitOfNodes);
    this.bits = Math.max(LEAF_BITS, 32 - Math.clz32(trees.length * LONGEST_PATH));
    this.column = space.allocate(Float32Array, BLOCK);
    this.sums = space.allocate(Int32Array, BLOCK);
    this.planes = space.allocate(Uint8Array, MASK * this.bits).byteOffset;
    this.nodes = space.allocate(Uint8Array, MASK * mostNodes).byteOffset;
    for (const [feature, own] of cuts) {
      const masks = space.allocate(Uint8Array, MASK * (own.length + 1)).byteOffset;
      this.columns.set(feature, { cuts: own, masks, ranks: space.store(Uint16Array, rankTable(own)) });
    }
    const program = space.allocate(Uint32Array, programWords);
    this.compile(program);
    this.program = program.byteOffset;
  }

  /** Writes each row's mean path length, as a share of a random tree's. Short is strange. */
  paths(block: Float32Array, count: number, out: Float64Array): void {
    const { kernels, column, sums, forest } = this;
    for (const [feature, { cuts, ranks, masks }] of this.columns) {
      column.set(block.subarray(feature * BLOCK, feature * BLOCK + count));
      kernels.markCuts(column.byteOffset, count, cuts[0], cuts[cuts.length - 1] + 1, ranks, masks, cuts.length);
    }
    kernels.sumTrees(this.program, forest.trees.length, this.nodes, this.planes, this.bits, sums.byteOffset);
    const unit = PATH_STEP / (forest.trees.length * meanPath(forest.sampleSize));
    for (let row = 0; row < count; row++) out[row] = sums[row] * unit;
  }

  /** Adds to each feature's blame the splits on it that set a row apart from more than half of a node's weight. */
  blame(block: Float32Array, row: number, blame: Float64Array): void {
    this.forest.trees.forEach(({ feature, cut, share }, tree) => {
      const splits = this.splits[tree];
      for (let node = 0, split = splits[0]; split >= 0; split = splits[node]) {
        const child = 2 * split + (gridStep(block[feature[split] * BLOCK + row]) > cut[split] ? 2 : 1);
        if (2 * share[child] < share[node]) blame[feature[split]] += Math.log(share[node] / (2 * share[child]));
        node = child;
      }
    });
  }

  /** The program's layout is described at `sumTrees`. */
  private compile(program: Uint32Array): void {
    let at = 0;
    this.forest.trees.forEach((tree, index) => {
      program[at++] = tree.node.length;
      for (let split = 0; split < tree.node.length; split++) {
        const { cuts, masks } = this.columns.get(tree.feature[split]) as Column;
        program[at++] = this.nodes + MASK * tree.node[split];
        program[at++] = masks + MASK * (lowerBound(cuts, tree.cut[split]) + 1);
      }
      const splits = this.splits[index];
      for (let bit = 0; bit < LEAF_BITS; bit++) {
        const head = at++;
        for (let node = 0; node < splits.length; node++) {
          if (splits[node] < 0 && (tree.path[node] >> bit) & 1) program[at++] = this.nodes + MASK * node;
        }
        program[head] = at - head - 1;
      }
    });
  }
}
