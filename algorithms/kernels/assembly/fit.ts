/** What fitting the ensemble's geometry spends its time on. */
import { total } from './lanes';

/** Subtracts their mean from f32[count], in which NaN counts as 0, and returns it. */
export function centreColumn(values: usize, count: usize): f32 {
  let sum: f64 = 0;
  for (let at = values; at < values + 4 * count; at += 4) {
    if (!(load<f32>(at) <= <f32>Infinity)) store<f32>(at, 0);
    sum += <f64>load<f32>(at);
  }
  const mean = <f32>(sum / <f64>count);
  for (let at = values; at < values + 4 * count; at += 4) store<f32>(at, load<f32>(at) - mean);
  return mean;
}

/** Inverts a positive definite f64[size][size] in place, by Gauss–Jordan elimination. Its rows are `stride` bytes apart. */
export function invert(matrix: usize, size: usize, stride: usize): void {
  for (let k: usize = 0; k < size; k++) {
    const pivots = matrix + k * stride;
    const scale = f64x2.splat(1 / load<f64>(pivots + 8 * k));
    store<f64>(pivots + 8 * k, 1);
    for (let at = pivots; at < pivots + stride; at += 16) v128.store(at, f64x2.mul(v128.load(at), scale));
    for (let row = matrix; row < matrix + size * stride; row += stride) {
      if (row === pivots) continue;
      const factor = v128.load64_splat(row + 8 * k);
      store<f64>(row + 8 * k, 0);
      for (let at: usize = 0; at < stride; at += 16)
        v128.store(row + at, f64x2.sub(v128.load(row + at), f64x2.mul(factor, v128.load(pivots + at))));
    }
  }
}

/** From f32[width][length], the L1 distances f32[rows][length]. `length` is `rows`, padded to a multiple of 16. */
export function pairDistances(points: usize, rows: usize, length: usize, width: usize, out: usize): void {
  const stride: usize = 4 * length;
  for (let row: usize = 0; row < rows; row++) {
    const own = out + row * stride;
    for (let other: usize = 0; other < stride; other += 64) {
      let first = f32x4.splat(0);
      let second = first;
      let third = first;
      let fourth = first;
      for (let column = points; column < points + width * stride; column += stride) {
        const value = v128.load32_splat(column + 4 * row);
        first = f32x4.add(first, f32x4.abs(f32x4.sub(v128.load(column + other), value)));
        second = f32x4.add(second, f32x4.abs(f32x4.sub(v128.load(column + other, 16), value)));
        third = f32x4.add(third, f32x4.abs(f32x4.sub(v128.load(column + other, 32), value)));
        fourth = f32x4.add(fourth, f32x4.abs(f32x4.sub(v128.load(column + other, 48), value)));
      }
      v128.store(own + other, first);
      v128.store(own + other, second, 16);
      v128.store(own + other, third, 32);
      v128.store(own + other, fourth, 48);
    }
    store<f32>(own + 4 * row, <f32>Infinity);
    for (let other = rows; other < length; other++) store<f32>(own + 4 * other, <f32>Infinity);
  }
}

/** The least distance that `count` of them do not exceed. A positive float orders as its bits do, so it is found bit by bit. */
export function radiusOf(distances: usize, length: usize, count: i32): f32 {
  let bits = 0;
  for (let bit = 1 << 30; bit > 0; bit >>= 1) {
    const bound = i32x4.splat(bits | bit);
    let below = i32x4.splat(0);
    for (let at = distances; at < distances + 4 * length; at += 32)
      below = i32x4.sub(below, i32x4.add(i32x4.lt_s(v128.load(at), bound), i32x4.lt_s(v128.load(at, 16), bound)));
    if (total(f32x4.convert_i32x4_s(below)) < <f32>count) bits |= bit;
  }
  return reinterpret<f32>(bits);
}

/** The mean of `values` over the places whose distance is within a radius. */
export function meanWithin(distances: usize, length: usize, radius: f32, values: usize): f32 {
  const radii = f32x4.splat(radius);
  let sum = f32x4.splat(0);
  let count = i32x4.splat(0);
  for (let at: usize = 0; at < 4 * length; at += 16) {
    const within = f32x4.le(v128.load(distances + at), radii);
    sum = f32x4.add(sum, v128.and(v128.load(values + at), within));
    count = i32x4.sub(count, within);
  }
  return total(sum) / total(f32x4.convert_i32x4_s(count));
}
