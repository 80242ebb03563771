// precision is f32[width][width], the inverse covariance P. work has the centred points x, in tiles of f32[width + 1][16],
// whose last column is spare. A whole column of a block apart, a tile's features would all compete for one set of the cache.
import { BLOCK } from '../layout';

const COLUMN: usize = <usize>BLOCK * 4;
const SWEEPS = 4;

/** Writes (Px)[feature] for 16 rows to out. */
function project(work: usize, width: usize, weights: usize, out: usize): void {
  let y0 = f32x4.splat(0);
  let y1 = y0;
  let y2 = y0;
  let y3 = y0;
  for (let at = weights, column = work; at < weights + width * 4; at += 4, column += 64) {
    const weight = v128.load32_splat(at);
    y0 = f32x4.add(y0, f32x4.mul(v128.load(column), weight));
    y1 = f32x4.add(y1, f32x4.mul(v128.load(column, 16), weight));
    y2 = f32x4.add(y2, f32x4.mul(v128.load(column, 32), weight));
    y3 = f32x4.add(y3, f32x4.mul(v128.load(column, 48), weight));
  }
  v128.store(out, y0);
  v128.store(out, y1, 16);
  v128.store(out, y2, 32);
  v128.store(out, y3, 48);
}

/** Moves the missing ones among 16 values of a feature to what the other features predict. */
function predictMissing(
  points: usize,
  work: usize,
  width: usize,
  precision: usize,
  feature: usize,
  spare: usize,
): void {
  const weights = precision + feature * width * 4;
  project(work, width, weights, spare);
  for (let i: usize = 0; i < 64; i += 16) {
    const at = work + feature * 64 + i;
    const step = f32x4.div(v128.load(spare + i), v128.load32_splat(weights + feature * 4));
    const raw = v128.load(points + feature * COLUMN + i);
    v128.store(at, f32x4.sub(v128.load(at), v128.and(step, f32x4.ne(raw, raw))));
  }
}

function anyMissing(at: usize): bool {
  const total = f32x4.add(f32x4.add(v128.load(at), v128.load(at, 16)), f32x4.add(v128.load(at, 32), v128.load(at, 48)));
  return v128.any_true(f32x4.ne(total, total));
}

/**
 * Centres points into work, and replaces each NaN, in both, with its expected value given the rest of its row
 * (Gauss–Seidel sweeps).
 */
export function fillMissing(
  points: usize,
  count: usize,
  width: usize,
  centre: usize,
  precision: usize,
  work: usize,
): void {
  for (let row: usize = 0, tile = work; row < count * 4; row += 64, tile += (width + 1) * 64) {
    let missing = i32x4.splat(0);
    for (let feature: usize = 0; feature < width; feature++) {
      const own = points + feature * COLUMN + row;
      for (let i: usize = 0; i < 64; i += 16) {
        const value = f32x4.sub(v128.load(own + i), v128.load32_splat(centre + feature * 4));
        const absent = f32x4.ne(value, value);
        v128.store(tile + feature * 64 + i, v128.andnot(value, absent));
        missing = v128.or(missing, absent);
      }
    }
    if (!v128.any_true(missing)) continue;
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (let feature: usize = 0; feature < width; feature++) {
        if (!anyMissing(points + feature * COLUMN + row)) continue;
        predictMissing(points + row, tile, width, precision, feature, tile + width * 64);
      }
    }
    for (let feature: usize = 0; feature < width; feature++) {
      const own = points + feature * COLUMN + row;
      for (let i: usize = 0; i < 64; i += 16) {
        const raw = v128.load(own + i);
        const filled = f32x4.add(v128.load(tile + feature * 64 + i), v128.load32_splat(centre + feature * 4));
        v128.store(own + i, v128.bitselect(filled, raw, f32x4.ne(raw, raw)));
      }
    }
  }
}

/**
 * out is f32[2 + width][BLOCK]: each row's xᵀPx; the largest square of its standardised residuals
 * (Px)[f] / √P[f][f]; then Px.
 */
export function residuals(work: usize, count: usize, width: usize, precision: usize, out: usize): void {
  memory.fill(out, 0, 2 * COLUMN);
  for (let row: usize = 0, tile = work; row < count * 4; row += 64, tile += (width + 1) * 64) {
    for (let feature: usize = 0; feature < width; feature++) {
      const weights = precision + feature * width * 4;
      const variance = f32x4.splat(1 / load<f32>(weights + feature * 4));
      const projected = out + (2 + feature) * COLUMN;
      project(tile, width, weights, projected + row);
      for (let at = row; at < row + 64; at += 16) {
        const y = v128.load(projected + at);
        const square = f32x4.mul(f32x4.mul(y, y), variance);
        v128.store(out + at, f32x4.add(v128.load(out + at), f32x4.mul(y, v128.load(tile + feature * 64 + at - row))));
        v128.store(out + at, f32x4.pmax(v128.load(out + at, COLUMN), square), COLUMN);
      }
    }
  }
}
