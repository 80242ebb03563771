/** Every random choice is a hash of (seed, purpose, number), so no result depends on who computes it, or when. */

function mix(value: number): number {
  let x = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
  return x ^ (x >>> 15);
}

/** A 32-bit key that gives one purpose its own random numbers. */
export function keyFor(seed: number, purpose: string): number {
  let key = hash32(0x5bd1e995, seed);
  for (let i = 0; i < purpose.length; i++) key = hash32(key, purpose.charCodeAt(i));
  return key;
}

/** Hashes a whole number below 2^53, of either sign, to a signed 32-bit one. */
export function hash32(key: number, value: number): number {
  return mix(mix((value | 0) + 0x3779b1) ^ key ^ Math.imul(Math.floor(value / 4294967296), 0x2c1b3c6d));
}

/** A number in [0, 1) that depends only on its arguments. */
export function hashUnit(key: number, value: number): number {
  return (hash32(key, value) >>> 0) / 4294967296;
}

/** The random sequence of one (seed, purpose, number), such as one tree's. */
export class Random {
  private readonly key: number;
  private drawn = 0;

  constructor(seed: number, purpose: string, index = 0) {
    this.key = hash32(keyFor(seed, purpose), index);
  }

  unit(): number {
    return hashUnit(this.key, this.drawn++);
  }

  below(count: number): number {
    return Math.floor(this.unit() * count);
  }

  /** Marsaglia's polar method: it needs only `log` and `sqrt`, which every Node version computes alike. */
  gaussian(): number {
    for (;;) {
      const x = 2 * this.unit() - 1;
      const y = 2 * this.unit() - 1;
      const square = x * x + y * y;
      if (square > 0 && square < 1) return x * Math.sqrt((-2 * Math.log(square)) / square);
    }
  }

  /** One step of a shuffle: moves a random one of `items[at..]` to `at`, and returns it. */
  next(items: Int32Array, at: number): number {
    const other = at + this.below(items.length - at);
    const item = items[other];
    items[other] = items[at];
    items[at] = item;
    return item;
  }

  /** An index drawn in proportion to the first `count` weights. */
  weighted(weights: ArrayLike<number>, count: number): number {
    let total = 0;
    for (let i = 0; i < count; i++) total += weights[i];
    let left = this.unit() * total;
    for (let i = 0; i < count - 1; i++) {
      left -= weights[i];
      if (left < 0) return i;
    }
    return count - 1;
  }
}
