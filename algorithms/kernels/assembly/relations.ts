// precision is f32[width][width], the inverse covariance P. work is a block of centred points x.
import { BLOCK } from '../layout';

const COLUMN: usize = <usize>BLOCK * 4;
const SWEEPS = 4;

/** Writes (Px)[feature] for 16 rows to out. */
function project(work: usize, width: usize, weights: usize, out: usize): void {
  let y0 = f32x4.splat(0);
  let y1 = y0;
  let y2 = y0;
  let y3 = y0;
  for (let at = weights, column = work; at < weights + width * 4; at += 4, column += COLUMN) {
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
    const at = feature * COLUMN + i;
    const step = f32x4.div(v128.load(spare + i), v128.load32_splat(weights + feature * 4));
    const raw = v128.load(points + at);
    v128.store(work + at, f32x4.sub(v128.load(work + at), v128.and(step, f32x4.ne(raw, raw))));
  }
}

function anyMissing(at: usize): bool {
  const total = f32x4.add(f32x4.add(v128.load(at), v128.load(at, 16)), f32x4.add(v128.load(at, 32), v128.load(at, 48)));
  return v128.any_true(f32x4.ne(total, total));
}

/**
 * Centres points into work, and replaces each NaN, in both, with its expected value given the rest of its row
 * (Gauss–Seidel sweeps). work has one spare column.
 */
export function fillMissing(
  points: usize,
  count: usize,
  width: usize,
  centre: usize,
  precision: usize,
  work: usize,
): void {
  for (let row: usize = 0; row < count * 4; row += 64) {
    let missing = i32x4.splat(0);
    for (let feature: usize = 0; feature < width; feature++) {
      for (let at = feature * COLUMN + row, end = at + 64; at < end; at += 16) {
        const value = f32x4.sub(v128.load(points + at), v128.load32_splat(centre + feature * 4));
        const absent = f32x4.ne(value, value);
        v128.store(work + at, v128.andnot(value, absent));
        missing = v128.or(missing, absent);
      }
    }
    if (!v128.any_true(missing)) continue;
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (let feature: usize = 0; feature < width; feature++) {
        if (!anyMissing(points + feature * COLUMN + row)) continue;
        predictMissing(points + row, work + row, width, precision, feature, work + width * COLUMN);
      }
    }
    for (let feature: usize = 0; feature < width; feature++) {
      for (let at = feature * COLUMN + row, end = at + 64; at < end; at += 16) {
        const raw = v128.load(points + at);
        const filled = f32x4.add(v128.load(work + at), v128.load32_splat(centre + feature * 4));
        v128.store(points + at, v128.bitselect(filled, raw, f32x4.ne(raw, raw)));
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
  for (let row: usize = 0; row < count * 4; row += 64) {
    for (let feature: usize = 0; feature < width; feature++) {
      const weights = precision + feature * width * 4;
      const variance = f32x4.splat(1 / load<f32>(weights + feature * 4));
      const projected = out + (2 + feature) * COLUMN;
      project(work + row, width, weights, projected + row);
      for (let at = row; at < row + 64; at += 16) {
        const y = v128.load(projected + at);
        const square = f32x4.mul(f32x4.mul(y, y), variance);
        v128.store(out + at, f32x4.add(v128.load(out + at), f32x4.mul(y, v128.load(work + feature * COLUMN + at))));
        v128.store(out + at, f32x4.pmax(v128.load(out + at, COLUMN), square), COLUMN);
      }
    }
  }
}
