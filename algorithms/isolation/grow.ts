/**
 * Grows isolation trees (Liu, Ting and Zhou, 2008) on weighted rows, with LE-IForest's entropy rules.
 *
 * That paper splits the column of highest entropy. `low-entropy` departs from it: a column is drawn in proportion to
 * how far its histogram is from flat, and a leaf's path length is blended with its log density.
 */
import { clamp, orderOf, range, select } from '../arrays';
import { GRID } from '../kernels/layout';
import type { Points } from '../points';
import { Random } from '../random';
import { expand } from '../scale';
import type { Rules } from './rules';
import { gridStep, type IsolationTree, LONGEST_PATH, meanPath, PATH_STEP } from './tree';

export const SAMPLE_SIZE = 256;
const BINS = 10;
const CANDIDATES = 8;
/** Under `low-entropy`, the part of a leaf's value that comes from its density. */
const DENSITY_SHARE = 0.75;

/** One feature at one node: its range and its weighted histogram over equal-width bins. */
interface Candidate {
  feature: number;
  low: number;
  high: number;
  histogram: Float64Array;
  /** From 0 to 1, which is the most that a feature with so many distinct values can have. */
  entropy: number;
}

/** The node's rows are `order[start..end)`. */
interface Node {
  start: number;
  end: number;
  depth: number;
  /** The log of the share of the root's volume that the node covers. */
  logVolume: number;
}

function valueAt(step: number): number {
  return expand(step / GRID);
}

/** The last grid step in [low, high) whose value is at most `value`. */
function stepBelow(value: number, low: number, high: number): number {
  let first = low;
  let last = high - 1;
  while (first < last) {
    const middle = (first + last + 1) >> 1;
    if (valueAt(middle) <= value) first = middle;
    else last = middle - 1;
  }
  return first;
}

class Grower {
  private readonly size: number;
  private readonly order: Int32Array;
  private readonly features: Int32Array;
  private readonly weights: Float64Array;
  /** The sample, feature by feature, as grid steps and as the values of those steps. */
  private readonly steps: Int16Array;
  private readonly values: Float32Array;
  private readonly loaded: Uint8Array;
  private readonly candidates: Candidate[];
  private readonly scratch = new Float64Array(Math.max(BINS, CANDIDATES));
  private readonly keys: Float64Array;
  private readonly rows: Int32Array;
  private random!: Random;

  constructor(
    private readonly points: Points,
    private readonly pointWeights: Float64Array,
    private readonly rules: Rules,
  ) {
    this.size = Math.min(SAMPLE_SIZE, points.rows);
    this.keys = new Float64Array(points.rows);
    this.rows = new Int32Array(this.size);
    this.order = range(this.size);
    this.features = range(points.width);
    this.weights = new Float64Array(this.size);
    this.steps = new Int16Array(this.size * points.width);
    this.values = new Float32Array(this.size * points.width);
    this.loaded = new Uint8Array(points.width);
    this.candidates = Array.from({ length: CANDIDATES }, () => ({
      feature: 0,
      low: 0,
      high: 0,
      histogram: new Float64Array(BINS),
      entropy: 0,
    }));
  }

  grow(random: Random): IsolationTree {
    this.draw(random);
    const deepest = Math.ceil(Math.log2(Math.max(2, this.size)));
    const nodes: Node[] = [{ start: 0, end: this.size, depth: 0, logVolume: 0 }];
    const splits: { node: number; feature: number; cut: number }[] = [];
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index];
      const chosen = node.depth < deepest && node.end - node.start > 1 ? this.chooseFeature(node) : undefined;
      if (!chosen) continue;
      const [low, high] = [valueAt(chosen.low), valueAt(chosen.high)];
      const value = this.chooseCut(node, chosen, low, high);
      const cut = stepBelow(value, chosen.low, chosen.high);
      const middle = this.partition(node, chosen.feature, cut);
      const left = clamp((value - low) / (high - low), 1e-6, 1 - 1e-6);
      const depth = node.depth + 1;
      splits.push({ node: index, feature: chosen.feature, cut });
      nodes.push(
        { start: node.start, end: middle, depth, logVolume: node.logVolume + Math.log(left) },
        { start: middle, end: node.end, depth, logVolume: node.logVolume + Math.log(1 - left) },
      );
    }
    const shares = nodes.map((node) => this.share(node));
    return {
      node: new Uint16Array(splits.map((split) => split.node)),
      feature: new Uint16Array(splits.map((split) => split.feature)),
      cut: new Int16Array(splits.map((split) => split.cut)),
      path: new Uint16Array(nodes.map((node, i) => this.pathSteps(node, shares[i]))),
      share: new Float32Array(shares),
    };
  }

  /**
   * Starts a tree afresh on rows drawn by priority sampling (Duffield, Lund and Thorup, 2007). Heavy rows are sure to
   * be drawn and keep their weight; each light one stands for the same weight.
   */
  private draw(random: Random): void {
    const { keys, pointWeights, size } = this;
    this.random = random;
    this.order.set(range(size));
    this.features.set(range(this.points.width));
    this.loaded.fill(0);
    for (let row = 0; row < keys.length; row++) keys[row] = random.unit() / pointWeights[row];
    const limit = keys.length > size ? select(keys.slice(), size - 1) : Number.POSITIVE_INFINITY;
    let total = 0;
    for (let row = 0, drawn = 0; drawn < size; row++) {
      if (keys[row] > limit) continue;
      this.rows[drawn] = row;
      this.weights[drawn] = Math.max(pointWeights[row], 1 / limit);
      total += this.weights[drawn++];
    }
    for (let i = 0; i < size; i++) this.weights[i] /= total;
  }

  private load(feature: number): void {
    const { points, size } = this;
    for (let i = 0; i < size; i++) {
      const step = gridStep(points.values[feature * points.rows + this.rows[i]]);
      this.steps[feature * size + i] = step;
      this.values[feature * size + i] = valueAt(step);
    }
    this.loaded[feature] = 1;
  }

  private share({ start, end }: Node): number {
    let total = 0;
    for (let i = start; i < end; i++) total += this.weights[this.order[i]];
    return total;
  }

  private pathSteps(node: Node, share: number): number {
    let path = node.depth + meanPath(share * this.size);
    if (this.rules.split === 'low-entropy') {
      path += DENSITY_SHARE * (meanPath(this.size) + Math.log(share) - node.logVolume - path);
    }
    return clamp(Math.round(path / PATH_STEP), 0, LONGEST_PATH);
  }

  private chooseFeature(node: Node): Candidate | undefined {
    const { candidates, scratch, rules } = this;
    // Between two rows, every feature that varies has the same entropy.
    const wanted = rules.split === 'random' || node.end - node.start === 2 ? 1 : CANDIDATES;
    let found = 0;
    for (let tried = 0; tried < this.features.length && found < wanted; tried++) {
      if (this.measure(node, this.random.next(this.features, tried), candidates[found])) found++;
    }
    if (found === 0) return undefined;
    if (rules.split === 'highest-entropy') {
      return candidates.slice(0, found).reduce((best, next) => (next.entropy > best.entropy ? next : best));
    }
    for (let i = 0; i < found; i++) scratch[i] = 1.02 - candidates[i].entropy;
    return candidates[this.random.weighted(scratch, found)];
  }

  /** Fills `candidate`. False if the feature does not vary at this node. */
  private measure({ start, end }: Node, feature: number, candidate: Candidate): boolean {
    if (!this.loaded[feature]) this.load(feature);
    const { order, steps, values, weights, scratch } = this;
    const base = feature * this.size;
    let low = 32767;
    let high = -32767;
    let distinct = 0;
    for (let i = start; i < end; i++) {
      const step = steps[base + order[i]];
      low = Math.min(low, step);
      high = Math.max(high, step);
      if (distinct === BINS) continue;
      let seen = 0;
      while (seen < distinct && scratch[seen] !== step) seen++;
      if (seen === distinct) scratch[distinct++] = step;
    }
    if (distinct < 2) return false;
    const { histogram } = candidate;
    const first = Math.fround(valueAt(low));
    const perBin = BINS / (valueAt(high) - first);
    let total = 0;
    for (let bin = 0; bin < BINS; bin++) histogram[bin] = 0;
    for (let i = start; i < end; i++) {
      histogram[Math.min(BINS - 1, ((values[base + order[i]] - first) * perBin) | 0)] += weights[order[i]];
      total += weights[order[i]];
    }
    let entropy = 0;
    for (let bin = 0; bin < BINS; bin++) {
      histogram[bin] /= total;
      if (histogram[bin] > 0) entropy -= histogram[bin] * Math.log(histogram[bin]);
    }
    candidate.feature = feature;
    candidate.low = low;
    candidate.high = high;
    candidate.entropy = entropy / Math.log(this.rules.split === 'low-entropy' ? distinct : BINS);
    return true;
  }

  private chooseCut(node: Node, { feature, histogram }: Candidate, low: number, high: number): number {
    const { random, scratch } = this;
    if (this.rules.cut === 'random') return low + random.unit() * (high - low);
    if (this.rules.cut === 'sparse') {
      for (let bin = 0; bin < BINS; bin++) scratch[bin] = 1 / (histogram[bin] + 1 / BINS);
      return low + ((random.weighted(scratch, BINS) + random.unit()) / BINS) * (high - low);
    }
    const rows = [...this.order.subarray(node.start, node.end)];
    const values = rows.map((row) => valueAt(this.steps[feature * this.size + row]));
    const share = this.share(node);
    const weights = rows.map((row) => this.weights[row] / share);
    if (this.rules.cut === 'mean') return values.reduce((mean, value, i) => mean + value * weights[i], 0);
    let below = 0;
    for (const i of orderOf(values)) {
      below += weights[i];
      if (below >= 0.5 - 1e-9) return values[i];
    }
    return high;
  }

  private partition({ start, end }: Node, feature: number, cut: number): number {
    const { order, steps } = this;
    let middle = start;
    for (let i = start; i < end; i++) {
      const row = order[i];
      if (steps[feature * this.size + row] > cut) continue;
      order[i] = order[middle];
      order[middle++] = row;
    }
    return middle;
  }
}

/** Grows the trees numbered `first` to `first + count − 1`. A tree depends only on the seed and its number. */
export function growTrees(
  points: Points,
  weights: Float64Array,
  { seed, first, count, ...rules }: Rules & { seed: number; first: number; count: number },
): IsolationTree[] {
  const grower = new Grower(points, weights, rules);
  return Array.from({ length: count }, (_, i) => grower.grow(new Random(seed, 'isolation tree', first + i)));
}
