// A window's quantized rows lie in tiles of 64 slots. A tile is i16[width + 2][64]: each feature, then each row's sum,
// then all ones for a slot that holds no row, or else 0.
import { BLOCK } from '../layout';

const TILE_COLUMN: usize = 128;
/** With no L1 norm above this, every distance fits in 16 bits. It leaves room for rounding. */
const LARGEST_NORM: f32 = 32500;

/** One row of a block of f32 → i16[width + 1], the last being the sum. A missing value is 0, and a far row is pulled in. */
function quantizeRow(row: usize, width: usize, factor: f32, point: usize): void {
  let norm: f32 = 0;
  for (let f: usize = 0; f < width; f++) {
    const size = abs(load<f32>(row + f * BLOCK * 4));
    if (size > 0) norm += size;
  }
  if (norm * factor > LARGEST_NORM) factor = LARGEST_NORM / norm;
  let total = 0;
  for (let f: usize = 0; f < width; f++) {
    const scaled = f32x4.nearest(f32x4.splat(load<f32>(row + f * BLOCK * 4) * factor));
    const value = i32x4.extract_lane(i32x4.trunc_sat_f32x4_s(scaled), 0);
    store<i16>(point + f * 2, <i16>value);
    total += value;
  }
  store<i16>(point + width * 2, <i16>total);
}

/** |a − b| = a + b − 2 min(a, b). Sums may wrap: the result is right. */
function distances(minima: v128, sum: v128, sums: usize): v128 {
  const whole = i16x8.sub(i16x8.add(sum, v128.load(sums)), i16x8.add(minima, minima));
  return v128.or(whole, v128.load(sums, TILE_COLUMN));
}

/** Lane g has the L1 distance to the nearest row among the slots that are g modulo 8. */
function nearestByLane(point: usize, width: usize, tiles: usize, end: usize): v128 {
  const sum = v128.load16_splat(point + width * 2);
  let least = i16x8.splat(-1);
  for (let column = tiles; column < end; column += 2 * TILE_COLUMN) {
    let m0 = i16x8.splat(0);
    let m1 = m0;
    let m2 = m0;
    let m3 = m0;
    let m4 = m0;
    let m5 = m0;
    let m6 = m0;
    let m7 = m0;
    for (let at = point, last = point + width * 2; at < last; at += 2, column += TILE_COLUMN) {
      const value = v128.load16_splat(at);
      m0 = i16x8.add(m0, i16x8.min_s(v128.load(column), value));
      m1 = i16x8.add(m1, i16x8.min_s(v128.load(column, 16), value));
      m2 = i16x8.add(m2, i16x8.min_s(v128.load(column, 32), value));
      m3 = i16x8.add(m3, i16x8.min_s(v128.load(column, 48), value));
      m4 = i16x8.add(m4, i16x8.min_s(v128.load(column, 64), value));
      m5 = i16x8.add(m5, i16x8.min_s(v128.load(column, 80), value));
      m6 = i16x8.add(m6, i16x8.min_s(v128.load(column, 96), value));
      m7 = i16x8.add(m7, i16x8.min_s(v128.load(column, 112), value));
    }
    least = i16x8.min_u(least, i16x8.min_u(distances(m0, sum, column), distances(m1, sum, column + 16)));
    least = i16x8.min_u(least, i16x8.min_u(distances(m2, sum, column + 32), distances(m3, sum, column + 48)));
    least = i16x8.min_u(least, i16x8.min_u(distances(m4, sum, column + 64), distances(m5, sum, column + 80)));
    least = i16x8.min_u(least, i16x8.min_u(distances(m6, sum, column + 96), distances(m7, sum, column + 112)));
  }
  return least;
}

/**
 * Takes a block's rows in turn: writes to out, which is i32[count], the sum of a row's eight nearest distances by lane,
 * and then puts the row in its slot. The first row's slot is `slot`. point is room for i16[width + 1].
 */
export function slideWindow(
  block: usize,
  count: usize,
  width: usize,
  factor: f32,
  tiles: usize,
  size: usize,
  slot: usize,
  point: usize,
  out: usize,
): void {
  const tileBytes = (width + 2) * TILE_COLUMN;
  const end = tiles + ((size + 63) >> 6) * tileBytes;
  for (let row: usize = 0; row < count; row++) {
    quantizeRow(block + row * 4, width, factor, point);
    let total = i32x4.extadd_pairwise_i16x8_u(nearestByLane(point, width, tiles, end));
    total = i32x4.add(total, i32x4.shuffle(total, total, 2, 3, 0, 1));
    store<i32>(out + row * 4, i32x4.extract_lane(total, 0) + i32x4.extract_lane(total, 1));
    const own = tiles + (slot >> 6) * tileBytes + (slot & 63) * 2;
    for (let f: usize = 0; f <= width; f++) store<i16>(own + f * TILE_COLUMN, load<i16>(point + f * 2));
    store<i16>(own + (width + 1) * TILE_COLUMN, 0);
    slot = slot + 1 === size ? 0 : slot + 1;
  }
}
