import { BLOCK } from './kernels/layout';

/** Encoded rows, column by column: feature f of row r is `values[f * rows + r]`. NaN is a missing value. */
export interface Points {
  rows: number;
  width: number;
  values: Float32Array;
}

export function emptyPoints(rows: number, width: number): Points {
  return { rows, width, values: new Float32Array(rows * width) };
}

export function pickRows(points: Points, rows: ArrayLike<number>): Points {
  const picked = emptyPoints(rows.length, points.width);
  for (let feature = 0; feature < points.width; feature++) {
    const from = feature * points.rows;
    const to = feature * rows.length;
    for (let i = 0; i < rows.length; i++) picked.values[to + i] = points.values[from + rows[i]];
  }
  return picked;
}

/** Rows from `start` up to `end`, or to the last. That may be `points` itself. */
export function sliceRows(points: Points, start: number, end: number): Points {
  if (start === 0 && end >= points.rows) return points;
  const slice = emptyPoints(Math.min(end, points.rows) - start, points.width);
  for (let feature = 0; feature < points.width; feature++) {
    const from = feature * points.rows + start;
    slice.values.set(points.values.subarray(from, from + slice.rows), feature * slice.rows);
  }
  return slice;
}

/** Calls `visit` with the rows a block at a time, in the kernels' layout: `BLOCK` values for each feature. */
export function forEachBlock(points: Points, visit: (block: Float32Array, start: number, count: number) => void): void {
  const block = new Float32Array(points.width * BLOCK);
  for (let start = 0; start < points.rows; start += BLOCK) {
    const count = Math.min(BLOCK, points.rows - start);
    for (let feature = 0; feature < points.width; feature++) {
      const from = feature * points.rows + start;
      block.set(points.values.subarray(from, from + count), feature * BLOCK);
    }
    visit(block, start, count);
  }
}

/** Writes the first `count` rows of a block into `points`, from row `start`. */
export function storeBlock(points: Points, block: Float32Array, start: number, count: number): void {
  for (let feature = 0; feature < points.width; feature++) {
    points.values.set(block.subarray(feature * BLOCK, feature * BLOCK + count), feature * points.rows + start);
  }
}
