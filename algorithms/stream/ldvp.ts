/**
 * FASTLDVP (Mao Yaqiong et al.): the local density of vector dot products in a sliding window.
 *
 * A row's neighbourhood N is the rows within the radius r, itself included. For a member m, MVP(m) is the mean of
 * ⟨m − p, m − q⟩ over pairs p ≠ q of the other members (reconstructed). With n members, their centroid c and their
 * scatter T, that is (n(n − 1)‖m − c‖² − T) / ((n − 1)(n − 2)). LDVP is Σ exp(−MVP(m) / r²), and low is strange.
 *
 * Departures: the division by r², without which the value depends on the units; LDVP is 0 when n < 3, and n when
 * r = 0; a neighbourhood follows a change of r only when it is asked for; and a growing r takes an exact search, since
 * the paper's search among neighbours' neighbours misses isolated rows.
 */
import { Pairs } from './pairs';
import { MovingRadius } from './radius';

/** The radius of a neighbourhood that holds nothing yet. */
const EMPTY = -1;

/** Rows have whole coordinates, small enough that the window's sum of squared norms is exact. */
export class LdvpWindow {
  readonly pairs: Pairs;
  rows = 0;
  /** The slot of the latest row. */
  newest = -1;
  /** The square of r. */
  radius = 0;
  private readonly moving: MovingRadius;
  /** For each slot: the squared radius that its neighbourhood stands at, and the running sums over its members. */
  private readonly radii: Float64Array;
  private readonly counts: Int32Array;
  private readonly squares: Float64Array;
  private readonly sums: Float64Array;

  constructor(width: number, size: number, prune = true) {
    this.pairs = new Pairs(width, size, prune);
    this.moving = new MovingRadius(this.pairs);
    this.radii = new Float64Array(size);
    this.counts = new Int32Array(size);
    this.squares = new Float64Array(size);
    this.sums = new Float64Array(size * width);
  }

  /** Takes in a row, and lets the oldest go if the window is full. */
  slide(point: ArrayLike<number>): void {
    const { width, size } = this.pairs;
    const slot = (this.newest + 1) % size;
    if (this.rows === size) this.visitNeighbourhoods(slot, -1);
    else this.rows++;
    this.newest = slot;
    this.pairs.put(slot, point);
    this.radii[slot] = EMPTY;
    this.counts[slot] = 0;
    this.squares[slot] = 0;
    this.sums.fill(0, slot * width, (slot + 1) * width);
    this.moving.replace(slot, this.rows);
    this.radius = this.moving.radius(this.rows);
    this.visitNeighbourhoods(slot, 1);
  }

  /** The squared distance to a row's 4th neighbour. */
  fourth(slot: number): number {
    return this.moving.fourth(slot);
  }

  /** The slots of a row's neighbourhood, oldest first, so that no sum over them depends on where the run started. */
  members(slot: number): number[] {
    const { pairs, rows, radius } = this;
    const members: number[] = [];
    for (let i = 0, other = this.newest; i < rows; i++) {
      other = other + 1 === rows ? 0 : other + 1;
      if (pairs.within(slot, other, radius) <= radius) members.push(other);
    }
    return members;
  }

  /** The size of a row's neighbourhood, by its running count. */
  count(slot: number): number {
    this.followRadius(slot);
    return this.counts[slot];
  }

  value(slot: number): number {
    const { pairs, sums, radius } = this;
    const n = this.count(slot);
    if (n < 3) return 0;
    const at = slot * pairs.width;
    let sumSquared = 0;
    for (let f = at; f < at + pairs.width; f++) sumSquared += sums[f] * sums[f];
    const scatter = this.squares[slot] - sumSquared / n;
    // Then all members are the same row, and every MVP is 0.
    if (radius === 0 || scatter === 0) return n;
    let density = 0;
    for (const member of this.members(slot)) {
      const offCentre = n * pairs.squares[member] - 2 * pairs.dot(member, sums, at) + sumSquared / n;
      density += Math.exp((scatter - (n - 1) * offCentre) / ((n - 1) * (n - 2) * radius));
    }
    return density;
  }

  /** Adds a row to the neighbourhoods that it lies in, or takes it from them. */
  private visitNeighbourhoods(slot: number, sign: 1 | -1): void {
    const { pairs, radii, rows } = this;
    for (let other = 0; other < rows; other++)
      if (pairs.within(slot, other, radii[other]) <= radii[other]) this.include(other, slot, sign);
  }

  /** Only the rows between the old radius and the new one join or leave. A shrinking radius computes no distance. */
  private followRadius(slot: number): void {
    const { pairs, radius, rows } = this;
    const before = this.radii[slot];
    if (before === radius) return;
    const [inner, outer] = [Math.min(before, radius), Math.max(before, radius)];
    for (let other = 0; other < rows; other++) {
      const square = pairs.within(slot, other, outer);
      if (square > inner && square <= outer) this.include(slot, other, radius > before ? 1 : -1);
    }
    this.radii[slot] = radius;
  }

  private include(slot: number, member: number, sign: 1 | -1): void {
    const { width, points, squares } = this.pairs;
    const { sums } = this;
    this.counts[slot] += sign;
    this.squares[slot] += sign * squares[member];
    for (let f = 0, to = slot * width, from = member * width; f < width; f++) sums[to + f] += sign * points[from + f];
  }
}
