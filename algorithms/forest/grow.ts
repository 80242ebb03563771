/**
 * Grows the trees of a random forest (Breiman, 2001) on binned rows, by Gini impurity. Random cuts are from Geurts,
 * Ernst and Wehenkel (2006). We depart from both in cutting between bins, and in bounding a tree's size.
 */
import { clamp, range } from '../arrays';
import { Workspace } from '../kernels/workspace';
import { Random } from '../random';
import { type Reduction, shapeOf, Viewer } from '../reduction/view';
import { Bag } from './bag';
import type { Examples } from './examples';
import type { ForestKernels } from './kernels';
import { BATCH, MAX_DEPTH } from './layout';

export interface Style {
  cut: 'best' | 'random';
  /** The columns tried at a split, as a multiple of the square root of their number. */
  breadth: number;
  /** The same as a number, which overrides `breadth`. */
  splitFeatures?: number;
  minLeaf: number;
  maxDepth?: number;
  /** When columns are drawn from the reduction's two groups: once for each tree, at each split, or never. */
  grouping: 'none' | 'tree' | 'split';
}

export interface GrownTree {
  words: Int32Array;
  bag: Bag;
}

/** All the trees of a model together take at most this many 32-bit words. */
export const FOREST_WORDS = 32 << 20;
/** Extracted features make up at least this share of the candidates, however many columns stand beside them. */
const EXTRACTED_SHARE = 0.1;

export function triesOf({ breadth, splitFeatures }: Style, width: number): number {
  return clamp(splitFeatures ?? Math.floor(breadth * Math.sqrt(width)), Math.min(1, width), width);
}

function drawHalf(group: Int32Array, random: Random): number[] {
  return Array.from({ length: Math.ceil(group.length / 2) }, (_, i) => random.next(group, i));
}

export class Grower {
  readonly width: number;
  /** 1 for each column that is a category. */
  readonly isSet: Uint8Array;
  /** u8[row][width] */
  readonly cells: Uint8Array;
  private readonly kernels: ForestKernels;
  private readonly entries: Int32Array;
  private readonly spare: Int32Array;
  private readonly pool: Int32Array;
  private readonly tree: Int32Array;
  private readonly gains: Float64Array;

  /** `fold` is the one that the trees leave out, or −1. A tree takes up to its share of a forest of `trees`. */
  constructor(
    readonly examples: Examples,
    private readonly reduction: Reduction,
    private readonly fold: number,
    trees: number,
  ) {
    const { matrix, weights } = examples;
    const { levels, isSet } = shapeOf(matrix.bins, reduction);
    const [width, classes] = [levels.length, weights.length];
    const words = Math.min(Math.floor(FOREST_WORDS / trees), 64 * matrix.rows + 4 * classes + 16);
    const scratch = 4096 + (1024 * BATCH + 48) * (classes + 4) + 20 * (MAX_DEPTH + 2);
    const space = new Workspace<ForestKernels>(matrix.rows * (width + 16) + 19 * width + 4 * words + scratch);
    this.width = width;
    this.isSet = isSet;
    this.kernels = space.kernels;
    this.cells = space.allocate(Uint8Array, matrix.rows * width);
    this.entries = space.allocate(Int32Array, 2 * matrix.rows + 2);
    this.spare = space.allocate(Int32Array, 2 * matrix.rows);
    this.pool = space.allocate(Int32Array, 2 * width);
    this.tree = space.allocate(Int32Array, words);
    this.gains = space.allocate(Float64Array, width);
    new Viewer(reduction).write(matrix, this.cells);
    space.kernels.setTable(
      this.cells.byteOffset,
      space.store(Uint16Array, levels),
      space.store(Uint8Array, isSet),
      classes,
      space.store(Float64Array, weights),
      space.allocate(Uint8Array, scratch).byteOffset,
    );
  }

  /** Grows the forest's tree of this number, and adds what each column gained to `importance`. */
  grow(style: Style, seed: number, index: number, importance: Float64Array): GrownTree {
    const { kernels, entries, pool, tree, gains } = this;
    const { labels, folds } = this.examples;
    const random = new Random(seed, 'tree', index);
    const bag = new Bag(folds, this.fold, style.cut === 'best', seed, index);
    const count = bag.fill(entries, labels, this.width);
    // A tiny table can leave a bag empty. Such a tree has one leaf, which casts no vote.
    if (count === 0) return { words: Int32Array.of(~1, 0), bag };
    const [size, group] = this.fillPool(style, random);
    const tries = Math.min(size, triesOf(style, this.width));
    const depth = Math.min(MAX_DEPTH, style.maxDepth ?? MAX_DEPTH);
    kernels.setRules(pool.byteOffset, size, group, tries, style.minLeaf, depth, Number(style.cut === 'random'));
    gains.fill(0);
    const used = kernels.growTree(
      entries.byteOffset,
      this.spare.byteOffset,
      count,
      random.below(0x100000000),
      tree.byteOffset,
      tree.length,
      gains.byteOffset,
    );
    // Whole numbers add up alike in any order.
    for (let column = 0; column < gains.length; column++) importance[column] += Math.round(256 * gains[column]);
    return { words: tree.slice(0, used), bag };
  }

  /** Lists the columns that a tree may use. Returns how many, and how many of them are of the first group. */
  private fillPool({ grouping }: Style, random: Random): [number, number] {
    const { columns, firstGroup } = this.reduction;
    const all = range(this.width);
    const groups = [all.subarray(0, firstGroup), all.subarray(firstGroup, columns.length)];
    const [first, second] = grouping === 'tree' ? groups.map((group) => drawHalf(group, random)) : groups;
    const extracted = all.subarray(columns.length);
    this.pool.set(first);
    this.pool.set(second, first.length);
    let size = first.length + second.length;
    const copies = extracted.length && Math.ceil((EXTRACTED_SHARE * size + 1) / extracted.length);
    for (let copy = 0; copy < copies; copy++, size += extracted.length) this.pool.set(extracted, size);
    return [size, grouping === 'none' ? 0 : first.length];
  }
}
