/** Which rows a tree learns from, and so which rows it may judge. */
import { hash32, keyFor } from '../random';
import { FOLDS } from './examples';

const MOST_DRAWS = 6;
const SCALE = 1 << 30;
/** Random cuts give the trees enough variety, so those take this share of the rows, once each. */
const SUBSAMPLE = 0.8;

export class Bag {
  private readonly key: number;
  /** A row is drawn once for each of these that its hash reaches. */
  private readonly steps = new Int32Array(MOST_DRAWS).fill(SCALE);

  /**
   * A bootstrap draws each row a Poisson number of times, which needs no other row. With a `fold` of 0 or more, the tree
   * leaves out that fold, and judges it alone.
   */
  constructor(
    private readonly folds: Uint8Array,
    private readonly fold: number,
    bootstrap: boolean,
    seed: number,
    tree: number,
  ) {
    this.key = hash32(keyFor(seed, 'bag'), tree);
    this.steps[0] = fold < 0 ? SCALE * (1 - SUBSAMPLE) : 0;
    const rate = fold < 0 ? 1 : FOLDS / (FOLDS - 1);
    for (let draws = 0, chance = Math.exp(-rate), below = 0; bootstrap && draws < MOST_DRAWS; draws++) {
      below += chance;
      chance *= rate / (draws + 1);
      this.steps[draws] = SCALE * below;
    }
  }

  /** Writes the grower's entries, and returns how many. */
  fill(entries: Int32Array, labels: Uint16Array, width: number): number {
    const { key, folds, fold } = this;
    const [a, b, c, d, e, f] = this.steps;
    let at = 0;
    for (let row = 0; row < labels.length; row++) {
      const hash = hash32(key, row) >>> 2;
      const short = (hash - a) >>> 31;
      const more =
        ((hash - b) >> 31) + ((hash - c) >> 31) + ((hash - d) >> 31) + ((hash - e) >> 31) + ((hash - f) >> 31);
      entries[at] = row * width;
      entries[at + 1] = labels[row] | ((MOST_DRAWS + more) << 16);
      if (folds[row] !== fold) at += 2 - 2 * short;
    }
    return at / 2;
  }

  /** Lists the rows from `start` to `end` that the tree may judge, counted from `start`, and returns how many. */
  judged(start: number, end: number, out: Int32Array): number {
    const { key, folds, fold } = this;
    const first = this.steps[0];
    let count = 0;
    for (let row = start; row < end; row++) {
      out[count] = row - start;
      count += fold < 0 ? ((hash32(key, row) >>> 2) - first) >>> 31 : Number(folds[row] === fold);
    }
    return count;
  }
}
