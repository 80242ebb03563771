// Quantized points lie in tiles of 32 rows. A tile is i16[width + 2][32]: each feature, then each row's sum, then FAR
// for a row whose L1 norm is too large for its distances to fit in 16 bits, or else 0.
import { BLOCK, GROUPS, REFERENCE_HEAD } from '../layout';

const COLUMN: usize = <usize>BLOCK * 2;
const TILE_COLUMN: usize = 64;
const FAR: i16 = 32767;

/** A block of f32 × factor → tiles, rounded. */
export function quantize(points: usize, count: usize, width: usize, factor: f32, tiles: usize): void {
  const factors = f32x4.splat(factor);
  for (let row: usize = 0; row < count; row += 8) {
    let total = i16x8.splat(0);
    let norm = i16x8.splat(1); // so that a value that saturates is too large on its own
    let out = tiles + (row >> 5) * (width + 2) * TILE_COLUMN + (row & 31) * 2;
    for (let at = points + row * 4, end = at + width * COLUMN * 2; at < end; at += COLUMN * 2, out += TILE_COLUMN) {
      const low = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(v128.load(at), factors)));
      const high = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(v128.load(at, 16), factors)));
      const value = i16x8.narrow_i32x4_s(low, high);
      v128.store(out, value);
      total = i16x8.add(total, value);
      norm = i16x8.add_sat_u(norm, i16x8.abs(value));
    }
    v128.store(out, total);
    v128.store(out, i16x8.shr_u(i16x8.shr_s(norm, 15), 1), TILE_COLUMN);
  }
}

/** |a − b| = a + b − 2 min(a, b), so a distance needs only the sum of the minima. Sums may wrap: the result is right. */
function halfDistance(minima: v128, sums: v128, reference: usize): v128 {
  return i16x8.shr_u(i16x8.sub(i16x8.add(sums, v128.load16_splat(reference, 6)), i16x8.add(minima, minima)), 1);
}

function relative(half: v128, reference: usize): v128 {
  return v128.or(i16x8.q15mulr_sat_s(half, v128.load16_splat(reference, 4)), v128.load16_splat(reference, 2));
}

function keepLeast(out: usize, sumsAt: usize, minimaA: v128, a: usize, minimaB: v128, b: usize): void {
  const sums = v128.load(sumsAt);
  const far = v128.load(sumsAt, TILE_COLUMN);
  const halfA = v128.or(halfDistance(minimaA, sums, a), far);
  const halfB = v128.or(halfDistance(minimaB, sums, b), far);
  const plain = i16x8.min_s(v128.or(halfA, v128.load16_splat(a)), v128.or(halfB, v128.load16_splat(b)));
  v128.store(out, i16x8.min_s(v128.load(out), plain));
  v128.store(out, i16x8.min_s(v128.load(out, COLUMN), i16x8.min_s(relative(halfA, a), relative(halfB, b))), COLUMN);
}

/**
 * Half the L1 distance from each row to the nearest reference of each group, taking two references at a time.
 * A reference is i16s: 0, or FAR to leave it out of plain distances; the same for relative ones; its Q15 weight for
 * relative distances; the sum of its values; then its `width` values. starts is u32[GROUPS + 1], in references.
 * out is i16[GROUPS][2][BLOCK]: plain, then relative.
 */
export function nearestByGroup(
  tiles: usize,
  count: usize,
  width: usize,
  references: usize,
  starts: usize,
  out: usize,
): void {
  const size = (width + <usize>REFERENCE_HEAD) * 2;
  for (let i: usize = 0; i < <usize>GROUPS * 2 * COLUMN; i += 16) v128.store(out + i, i16x8.splat(FAR));
  for (let row: usize = 0, tile = tiles; row < count; row += 32, tile += (width + 2) * TILE_COLUMN) {
    const sums = tile + width * TILE_COLUMN;
    for (let group: usize = 0; group < <usize>GROUPS; group++) {
      const least = out + group * 2 * COLUMN + row * 2;
      const end = references + <usize>load<u32>(starts + group * 4, 4) * size;
      for (let a = references + <usize>load<u32>(starts + group * 4) * size; a < end; a += 2 * size) {
        const b = a + size < end ? a + size : a;
        let a0 = i16x8.splat(0);
        let a1 = a0;
        let a2 = a0;
        let a3 = a0;
        let b0 = a0;
        let b1 = a0;
        let b2 = a0;
        let b3 = a0;
        for (let at = <usize>REFERENCE_HEAD * 2, column = tile; at < size; at += 2, column += TILE_COLUMN) {
          const valueA = v128.load16_splat(a + at);
          const valueB = v128.load16_splat(b + at);
          const rows0 = v128.load(column);
          a0 = i16x8.add(a0, i16x8.min_s(rows0, valueA));
          b0 = i16x8.add(b0, i16x8.min_s(rows0, valueB));
          const rows1 = v128.load(column, 16);
          a1 = i16x8.add(a1, i16x8.min_s(rows1, valueA));
          b1 = i16x8.add(b1, i16x8.min_s(rows1, valueB));
          const rows2 = v128.load(column, 32);
          a2 = i16x8.add(a2, i16x8.min_s(rows2, valueA));
          b2 = i16x8.add(b2, i16x8.min_s(rows2, valueB));
          const rows3 = v128.load(column, 48);
          a3 = i16x8.add(a3, i16x8.min_s(rows3, valueA));
          b3 = i16x8.add(b3, i16x8.min_s(rows3, valueB));
        }
        keepLeast(least, sums, a0, a, b0, b);
        keepLeast(least + 16, sums + 16, a1, a, b1, b);
        keepLeast(least + 32, sums + 32, a2, a, b2, b);
        keepLeast(least + 48, sums + 48, a3, a, b3, b);
      }
    }
  }
}
