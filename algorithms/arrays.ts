export type NumberArray =
  Uint8Array | Int16Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

/** 0, 1, … count − 1. */
export function range(count: number): Int32Array {
  const numbers = new Int32Array(count);
  for (let i = 0; i < count; i++) numbers[i] = i;
  return numbers;
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function concat<T extends NumberArray>(Type: new (length: number) => T, parts: readonly T[]): T {
  const whole = new Type(sum(parts.map((part) => part.length)));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** Writes some of `values` to `out`, from `at`, and returns `out`. */
export function pick(
  values: Float64Array,
  indices: Int32Array,
  out: Float64Array = new Float64Array(indices.length),
  at = 0,
): Float64Array {
  for (let i = 0; i < indices.length; i++) out[at + i] = values[indices[i]];
  return out;
}

/** The indices that put `values` in rising order, ties by index. */
export function orderOf(values: ArrayLike<number>): Int32Array {
  return range(values.length).sort((a, b) => values[a] - values[b] || a - b);
}

/** The first index of a sorted array whose value is at least `value`. */
export function lowerBound(sorted: ArrayLike<number>, value: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The value that `share` of `values` do not exceed. Reorders `values`, which must hold no NaN. */
export function quantile(values: Float64Array | Float32Array, share: number): number {
  return select(values, clamp(Math.ceil(share * values.length) - 1, 0, values.length - 1));
}

/** The value that sorting would put at `rank`, by quickselect. Reorders `values`. */
export function select(values: Float64Array | Float32Array, rank: number): number {
  let left = 0;
  let right = values.length - 1;
  while (left < right) {
    const pivot = values[rank];
    let i = left;
    let j = right;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const held = values[i];
      values[i++] = values[j];
      values[j--] = held;
    }
    if (j < rank) left = i;
    if (rank < i) right = j;
  }
  return values[rank];
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
