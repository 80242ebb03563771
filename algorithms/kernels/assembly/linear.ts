/** Dense algebra on rows of f32, whose length is a multiple of four. */
import { total } from './lanes';

/** out[j][i] = a[i] · b[j]. `aRows` is a multiple of four. */
export function products(a: usize, aRows: usize, b: usize, bRows: usize, length: usize, out: usize): void {
  const bytes: usize = 4 * length;
  for (let i: usize = 0; i < aRows; i += 4) {
    for (let j: usize = 0; j < bRows; j++) {
      let first = f32x4.splat(0);
      let second = first;
      let third = first;
      let fourth = first;
      const other = b + j * bytes;
      for (let k: usize = 0, at = a + i * bytes; k < bytes; k += 16, at += 16) {
        const value = v128.load(other + k);
        first = f32x4.add(first, f32x4.mul(value, v128.load(at)));
        second = f32x4.add(second, f32x4.mul(value, v128.load(at + bytes)));
        third = f32x4.add(third, f32x4.mul(value, v128.load(at + 2 * bytes)));
        fourth = f32x4.add(fourth, f32x4.mul(value, v128.load(at + 3 * bytes)));
      }
      const cell = out + 4 * (j * aRows + i);
      store<f32>(cell, total(first));
      store<f32>(cell, total(second), 4);
      store<f32>(cell, total(third), 8);
      store<f32>(cell, total(fourth), 12);
    }
  }
}

/**
 * One pass of dual coordinate descent for a squared hinge loss, over `rows` (i32[count]) of x. `signs` and `duals` are
 * f32[row]. `plane` is the weights and then the intercept. `ridge` is 1 / 2C.
 */
export function svmEpoch(
  x: usize,
  length: usize,
  rows: usize,
  count: usize,
  signs: usize,
  duals: usize,
  plane: usize,
  ridge: f32,
): void {
  const bytes: usize = 4 * length;
  for (let i: usize = 0; i < count; i++) {
    const row = load<u32>(rows + 4 * i);
    const own = x + <usize>row * bytes;
    let dot = f32x4.splat(0);
    let norm = dot;
    for (let k: usize = 0; k < bytes; k += 16) {
      const value = v128.load(own + k);
      dot = f32x4.add(dot, f32x4.mul(value, v128.load(plane + k)));
      norm = f32x4.add(norm, f32x4.mul(value, value));
    }
    const sign = load<f32>(signs + 4 * row);
    const dual = load<f32>(duals + 4 * row);
    const slope = sign * (total(dot) + load<f32>(plane + bytes)) - 1 + ridge * dual;
    const next = max<f32>(0, dual - slope / (total(norm) + 1 + ridge));
    if (next === dual) continue;
    store<f32>(duals + 4 * row, next);
    const step = (next - dual) * sign;
    const steps = f32x4.splat(step);
    for (let k: usize = 0; k < bytes; k += 16)
      v128.store(plane + k, f32x4.add(v128.load(plane + k), f32x4.mul(steps, v128.load(own + k))));
    store<f32>(plane + bytes, load<f32>(plane + bytes) + step);
  }
}
