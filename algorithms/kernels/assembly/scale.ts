import { KNEE } from '../layout';

/**
 * f64[count] → f32[count]: (x − centre) × factor, compressed past KNEE. NaN stays NaN.
 * The bits of a float, read as an integer, are a piecewise linear logarithm of it.
 */
export function scaleColumn(input: usize, out: usize, count: usize, centre: f64, factor: f64): void {
  const centres = f64x2.splat(centre);
  const factors = f64x2.splat(factor);
  const one = f32x4.splat(1);
  const knee = f32x4.splat(<f32>KNEE);
  for (let row: usize = 0; row < count; row += 4) {
    const low = f32x4.demote_f64x2_zero(f64x2.mul(f64x2.sub(v128.load(input + row * 8), centres), factors));
    const high = f32x4.demote_f64x2_zero(f64x2.mul(f64x2.sub(v128.load(input + row * 8, 16), centres), factors));
    const value = i64x2.shuffle(low, high, 0, 2);
    const size = f32x4.abs(value);
    const bits = i32x4.sub(f32x4.add(f32x4.mul(size, f32x4.splat(1 / <f32>KNEE)), one), one);
    const far = f32x4.mul(f32x4.convert_i32x4_s(bits), f32x4.splat(<f32>KNEE / 8388608));
    const signed = v128.or(far, v128.xor(value, size));
    v128.store(out + row * 4, v128.bitselect(signed, value, f32x4.gt(size, knee)));
  }
}
