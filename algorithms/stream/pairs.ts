/**
 * The rows of a window and the squared distances between them. Coordinates are whole numbers, so every sum is exact.
 * A distance is computed once, when it is first needed. Until then FASTLDVP's norm pruning bounds it from below:
 * dist(o, p) ≥ |‖o‖ − ‖p‖|.
 */

/** Far more than the rounding error of a norm. */
const SLACK = 1e-6;
const UNKNOWN = -1;

export class Pairs {
  /** Slot by slot, `width` coordinates each. */
  readonly points: Float64Array;
  /** Each row's squared norm. */
  readonly squares: Float64Array;
  /** How many distances have been computed. */
  computed = 0;
  private readonly norms: Float64Array;
  private readonly known: Float64Array;

  constructor(
    readonly width: number,
    readonly size: number,
    private readonly prune: boolean,
  ) {
    this.points = new Float64Array(size * width);
    this.squares = new Float64Array(size);
    this.norms = new Float64Array(size);
    this.known = new Float64Array(size * size);
  }

  put(slot: number, point: ArrayLike<number>): void {
    const { width, size, known } = this;
    this.points.set(point, slot * width);
    let square = 0;
    for (let f = 0; f < width; f++) square += point[f] * point[f];
    this.squares[slot] = square;
    this.norms[slot] = Math.sqrt(square);
    known.fill(UNKNOWN, slot * size, (slot + 1) * size);
    for (let other = 0; other < size; other++) known[other * size + slot] = UNKNOWN;
  }

  /** The squared distance between two slots. If it is above `limit`, the result may be infinity instead. */
  within(a: number, b: number, limit: number): number {
    const square = this.known[a * this.size + b];
    if (square !== UNKNOWN) return square;
    const gap = Math.abs(this.norms[a] - this.norms[b]) - SLACK;
    return this.prune && gap > 0 && gap * gap > limit ? Number.POSITIVE_INFINITY : this.measure(a, b);
  }

  /** The dot product of a slot's row and the vector at `values[at]`. */
  dot(slot: number, values: Float64Array, at: number): number {
    const { points, width } = this;
    let total = 0;
    for (let f = 0, own = slot * width; f < width; f++) total += points[own + f] * values[at + f];
    return total;
  }

  private measure(a: number, b: number): number {
    const square = this.squares[a] + this.squares[b] - 2 * this.dot(a, this.points, b * this.width);
    this.known[a * this.size + b] = square;
    this.known[b * this.size + a] = square;
    this.computed++;
    return square;
  }
}
