import { BLOCK, GROUPS } from '../layout';

const COLUMN: usize = <usize>BLOCK * 2;

/** f32[values] × factor → i16[values], rounded, and within ±16383 so that any difference fits. */
export function quantize(points: usize, out: usize, values: usize, factor: f32): void {
  const factors = f32x4.splat(factor);
  for (let i: usize = 0; i < values; i += 8) {
    const low = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(v128.load(points + i * 4), factors)));
    const high = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(v128.load(points + i * 4, 16), factors)));
    const narrow = i16x8.narrow_i32x4_s(low, high);
    v128.store(out + i * 2, i16x8.min_s(i16x8.max_s(narrow, i16x8.splat(-16383)), i16x8.splat(16383)));
  }
}

function keepLeast(out: usize, distance: v128, reference: usize): void {
  const plain = i16x8.max_s(distance, v128.load16_splat(reference));
  const relative = i16x8.max_s(
    i16x8.q15mulr_sat_s(distance, v128.load16_splat(reference, 4)),
    v128.load16_splat(reference, 2),
  );
  v128.store(out, i16x8.min_s(v128.load(out), plain));
  v128.store(out, i16x8.min_s(v128.load(out, COLUMN), relative), COLUMN);
}

/**
 * L1 distances from a block of i16 points to the nearest reference of each group, saturating at 32767.
 * A reference is i16s: the least plain distance it may give, the least relative one (0, or 32767 to leave it out),
 * its Q15 weight for relative distances, then its `width` values. starts is u32[GROUPS + 1], in references.
 * out is i16[GROUPS][2][BLOCK]: plain, then relative.
 */
export function nearestByGroup(
  points: usize,
  count: usize,
  width: usize,
  references: usize,
  starts: usize,
  out: usize,
): void {
  const size = (width + 3) * 2;
  for (let i: usize = 0; i < <usize>GROUPS * 2 * COLUMN; i += 16) v128.store(out + i, i16x8.splat(32767));
  for (let row: usize = 0; row < count; row += 64) {
    let reference = references;
    for (let group: usize = 0; group < <usize>GROUPS; group++) {
      const least = out + group * 2 * COLUMN + row * 2;
      for (
        const end = references + <usize>load<u32>(starts + group * 4, 4) * size;
        reference < end;
        reference += size
      ) {
        let d0 = i16x8.splat(0);
        let d1 = d0;
        let d2 = d0;
        let d3 = d0;
        let d4 = d0;
        let d5 = d0;
        let d6 = d0;
        let d7 = d0;
        let column = points + row * 2;
        for (let at = reference + 6; at < reference + size; at += 2, column += COLUMN) {
          const value = v128.load16_splat(at);
          d0 = i16x8.add_sat_s(d0, i16x8.abs(i16x8.sub(v128.load(column), value)));
          d1 = i16x8.add_sat_s(d1, i16x8.abs(i16x8.sub(v128.load(column, 16), value)));
          d2 = i16x8.add_sat_s(d2, i16x8.abs(i16x8.sub(v128.load(column, 32), value)));
          d3 = i16x8.add_sat_s(d3, i16x8.abs(i16x8.sub(v128.load(column, 48), value)));
          d4 = i16x8.add_sat_s(d4, i16x8.abs(i16x8.sub(v128.load(column, 64), value)));
          d5 = i16x8.add_sat_s(d5, i16x8.abs(i16x8.sub(v128.load(column, 80), value)));
          d6 = i16x8.add_sat_s(d6, i16x8.abs(i16x8.sub(v128.load(column, 96), value)));
          d7 = i16x8.add_sat_s(d7, i16x8.abs(i16x8.sub(v128.load(column, 112), value)));
        }
        keepLeast(least, d0, reference);
        keepLeast(least + 16, d1, reference);
        keepLeast(least + 32, d2, reference);
        keepLeast(least + 48, d3, reference);
        keepLeast(least + 64, d4, reference);
        keepLeast(least + 80, d5, reference);
        keepLeast(least + 96, d6, reference);
        keepLeast(least + 112, d7, reference);
      }
    }
  }
}
