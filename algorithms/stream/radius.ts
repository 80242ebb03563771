/**
 * FASTLDVP's moving radius: sort the rows' distances to their 4th neighbours, and take the valley point, the one
 * farthest below the chord that joins the curve's ends. Each row's nearest neighbours and the sorted curve are kept up
 * to date as rows come and go. All distances here are squared, except along the curve.
 */
import { lowerBound } from '../arrays';
import type { Pairs } from './pairs';

export const NEIGHBOURS = 4;
const NONE = Number.POSITIVE_INFINITY;

export class MovingRadius {
  /** For each slot, its nearest rows in rising order: how far, and in which slots. */
  private readonly nearest: Float64Array;
  private readonly slots: Int32Array;
  /** Each slot's distance to its 4th neighbour, in rising order. A slot that has none is infinitely far. */
  private readonly curve: Float64Array;

  constructor(private readonly pairs: Pairs) {
    this.nearest = new Float64Array(pairs.size * NEIGHBOURS).fill(NONE);
    this.slots = new Int32Array(pairs.size * NEIGHBOURS).fill(-1);
    this.curve = new Float64Array(pairs.size).fill(NONE);
  }

  /** The squared distance to a row's 4th neighbour. */
  fourth(slot: number): number {
    return this.nearest[slot * NEIGHBOURS + NEIGHBOURS - 1];
  }

  /** A new row is in `slot`, in place of the oldest if the window was full. There are now `rows` in all. */
  replace(slot: number, rows: number): void {
    const { pairs, slots } = this;
    this.search(slot, slot, rows);
    for (let other = 0; other < rows; other++) {
      if (other === slot) continue;
      let lost = false;
      for (let i = other * NEIGHBOURS; i < (other + 1) * NEIGHBOURS; i++) lost ||= slots[i] === slot;
      if (lost) {
        this.search(other, slot, rows);
        continue;
      }
      const before = this.fourth(other);
      const square = pairs.within(slot, other, before);
      if (square > before) continue;
      this.insert(other, slot, square, 0);
      this.move(before, this.fourth(other));
    }
  }

  /** The squared radius, which is 0 until each row has four neighbours. Of equally deep points, the first counts. */
  radius(rows: number): number {
    if (rows <= NEIGHBOURS) return 0;
    const { curve } = this;
    const slope = (curve[rows - 1] - curve[0]) / (rows - 1);
    let valley = 0;
    let deepest = -curve[0];
    for (let i = 1; i < rows - 1; i++) {
      const depth = slope * i - curve[i];
      if (depth <= deepest) continue;
      deepest = depth;
      valley = i;
    }
    return Math.round(curve[valley] * curve[valley]);
  }

  /** Of equally near rows the newest are kept, so that a leaving duplicate seldom forces a search. */
  private search(slot: number, newest: number, rows: number): void {
    const before = this.fourth(slot);
    this.nearest.fill(NONE, slot * NEIGHBOURS, (slot + 1) * NEIGHBOURS);
    this.slots.fill(-1, slot * NEIGHBOURS, (slot + 1) * NEIGHBOURS);
    let limit = NONE;
    for (let i = 0, other = newest; i < rows && limit > 0; i++, other = (other || rows) - 1) {
      const square = other === slot ? NONE : this.pairs.within(slot, other, limit);
      if (square >= limit) continue;
      this.insert(slot, other, square, 1);
      limit = this.fourth(slot);
    }
    this.move(before, limit);
  }

  /** Puts `other` in a slot's list: before the rows that are as near if `behind` is 0, and after them if it is 1. */
  private insert(slot: number, other: number, square: number, behind: 0 | 1): void {
    const { nearest, slots } = this;
    let at = slot * NEIGHBOURS + NEIGHBOURS - 1;
    for (; at > slot * NEIGHBOURS && nearest[at - 1] >= square + behind; at--) {
      nearest[at] = nearest[at - 1];
      slots[at] = slots[at - 1];
    }
    nearest[at] = square;
    slots[at] = other;
  }

  private move(before: number, after: number): void {
    if (before === after) return;
    const { curve } = this;
    const from = lowerBound(curve, Math.sqrt(before));
    const to = lowerBound(curve, Math.sqrt(after));
    if (to > from) curve.copyWithin(from, from + 1, to);
    else curve.copyWithin(to + 1, to, from);
    curve[to > from ? to - 1 : to] = Math.sqrt(after);
  }
}
