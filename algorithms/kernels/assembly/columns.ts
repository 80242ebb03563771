/** Work on whole columns of values. */
import { BLOCK } from '../layout';

const COLUMN: usize = <usize>BLOCK * 4;

/** Adds up weighted features of a block into another. A term is a feature (u32), an output (u32) and a weight (f32). NaN counts as 0. */
export function addTerms(block: usize, count: usize, terms: usize, termCount: usize, out: usize): void {
  for (let term = terms; term < terms + 12 * termCount; term += 12) {
    const from = block + COLUMN * load<u32>(term);
    const to = out + COLUMN * load<u32>(term, 4);
    const weight = v128.load32_splat(term, 8);
    for (let at: usize = 0; at < 4 * count; at += 16) {
      const value = v128.load(from + at);
      const known = v128.and(value, f32x4.eq(value, value));
      v128.store(to + at, f32x4.add(v128.load(to + at), f32x4.mul(known, weight)));
    }
  }
}

function isKnown(value: f64): bool {
  return value <= Infinity;
}

function step(top: usize, half: usize, value: f64): usize {
  return top + (half & (0 - <usize>(load<f64>(top + half) < value)));
}

function binAt(top: usize, tops: usize, value: f64): u8 {
  return <u8>(((top - tops) >> 3) + 1) & <u8>(0 - <i32>isKnown(value));
}

/** f64[count] → u8[count]: the first of bins 1 to `bins` whose top is at least the value, or 0 for NaN. Four searches share each step. */
export function findBins(values: usize, count: usize, tops: usize, bins: usize, out: usize): void {
  for (let row: usize = 0; row < count; row += 4) {
    const a = load<f64>(values + 8 * row);
    const b = load<f64>(values + 8 * row, 8);
    const c = load<f64>(values + 8 * row, 16);
    const d = load<f64>(values + 8 * row, 24);
    let topA = tops;
    let topB = tops;
    let topC = tops;
    let topD = tops;
    for (let size = bins; size > 1; size -= size >> 1) {
      const half = (size >> 1) << 3;
      topA = step(topA, half, a);
      topB = step(topB, half, b);
      topC = step(topC, half, c);
      topD = step(topD, half, d);
    }
    store<u8>(out + row, binAt(topA, tops, a));
    store<u8>(out + row, binAt(topB, tops, b), 1);
    store<u8>(out + row, binAt(topC, tops, c), 2);
    store<u8>(out + row, binAt(topD, tops, d), 3);
  }
}

/** Adding this leaves a whole number in the low bits of a double. */
const TO_BITS: f64 = 6755399441055744;

/** Codes, as f64[count] → their values in `table`, f32[size]. NaN has the last. With a `mask` of 0, any other has the first. */
export function lookUp(values: usize, count: usize, mask: i32, table: usize, size: i32, out: usize): void {
  for (let row: usize = 0; row < count; row++) {
    const value = load<f64>(values + 8 * row);
    const code = select<i32>(<i32>reinterpret<i64>(value + TO_BITS) & mask, size - 1, isKnown(value));
    store<f32>(out + 4 * row, load<f32>(table + 4 * code));
  }
}
