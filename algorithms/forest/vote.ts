/** Adds up the votes of trees, a block of rows at a time. */
import { clamp, range, sum } from '../arrays';
import { Workspace } from '../kernels/workspace';
import type { Bag } from './bag';
import type { ForestKernels } from './kernels';
import { MORE_CLASSES, SET_SPLIT } from './layout';

const BLOCK_BYTES = 1 << 20;
/** A block visits much of a tree that is this small for its rows, so it pays to read all of it first. */
const WARMED_BYTES_A_ROW = 512;

export class Voter {
  /** The most rows in a block. */
  readonly block: number;
  /** u32[row][class] */
  readonly votes: Uint32Array;
  private readonly kernels: ForestKernels;
  private readonly width: number;
  private readonly hasSets: boolean;
  private readonly trees: number[];
  private readonly sizes: number[];
  private readonly cells: Uint8Array;
  private readonly all: number;
  private readonly some: Int32Array;
  private readonly work: number;
  private count = 0;

  constructor(
    trees: readonly Int32Array[],
    /** 1 for each column that is a category. */
    isSet: Uint8Array,
    private readonly classes: number,
  ) {
    const width = isSet.length;
    const block = clamp(Math.floor(BLOCK_BYTES / (width + 4 * classes)), 64, 8192);
    const treeBytes = sum(trees.map((tree) => tree.byteLength + 64));
    const space = new Workspace<ForestKernels>(treeBytes + block * (width + 4 * classes + 24));
    this.width = width;
    this.hasSets = isSet.includes(1);
    this.block = block;
    this.kernels = space.kernels;
    this.trees = trees.map((tree) => space.store(Int32Array, tree));
    this.sizes = trees.map((tree) => tree.byteLength);
    this.cells = space.allocate(Uint8Array, block * width);
    this.votes = space.allocate(Uint32Array, block * classes);
    this.all = space.store(Int32Array, range(block));
    this.some = space.allocate(Int32Array, block);
    this.work = space.allocate(Int32Array, 4 * block + 2).byteOffset;
  }

  /** Takes the block of `cells` (u8[rows][width]) from row `start`, with no votes yet. Returns its rows. */
  load(cells: Uint8Array, start: number, rows: number): number {
    this.count = Math.min(this.block, rows - start);
    this.cells.set(cells.subarray(start * this.width, (start + this.count) * this.width));
    this.votes.fill(0, 0, this.count * this.classes);
    return this.count;
  }

  voteAll(): void {
    this.trees.forEach((tree, i) => {
      if (this.sizes[i] < WARMED_BYTES_A_ROW * this.count) this.kernels.warm(tree, this.sizes[i]);
      this.vote(tree, this.all, this.count);
    });
  }

  /** One tree's votes on the rows that it may judge. The block is from row `start`. */
  voteUnseen(tree: number, bag: Bag, start: number): void {
    this.vote(this.trees[tree], this.some.byteOffset, bag.judged(start, start + this.count, this.some));
  }

  private vote(tree: number, rows: number, count: number): void {
    const { cells, width, classes, votes, work } = this;
    this.kernels.voteTree(
      tree,
      this.hasSets,
      cells.byteOffset,
      width || 1,
      rows,
      count,
      classes,
      votes.byteOffset,
      work,
    );
  }
}

function isSoundLeaf(words: Int32Array, start: number, classes: number): boolean {
  for (let at = start; at < Math.min(words.length, start + classes); at++) {
    if (((words[at] >> 16) & 1023) >= classes) return false;
    if (!(words[at] & MORE_CLASSES)) return true;
  }
  return false;
}

/** Whether every path through a tree ends, inside it, at a leaf of known classes. `levels` has each column's bins. */
export function isSoundTree(words: Int32Array, levels: Uint16Array, classes: number): boolean {
  const waiting = [0];
  // Splits lie in the order of this walk, so no link can lead back.
  for (let end = 1; waiting.length > 0; ) {
    const link = words[waiting.pop() as number];
    if (link < 0) {
      if (!isSoundLeaf(words, ~link, classes)) return false;
      continue;
    }
    const column = words[link] >>> 16;
    if (!(link >= end && column < levels.length)) return false;
    end = link + 3 + (words[link] & SET_SPLIT ? (levels[column] + 31) >> 5 : 0);
    if (end > words.length) return false;
    waiting.push(link + 2, link + 1);
  }
  return true;
}
