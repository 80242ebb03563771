/** Binned rows. The dense features come first. The sparse ones stay as lists until a reduction asks for them. */
import { lowerBound, range } from '../arrays';
import { type Bins, binValues, type FeatureBins, fitNumber } from './bins';

/** Rows of (index, value) pairs. Row r has those from `starts[r]` up to `starts[r + 1]`. Any other value is 0. */
export interface SparseRows {
  starts: Int32Array;
  indices: Int32Array;
  values: Float64Array;
}

/** Feature f has the rows and bins from `starts[f]` up to `starts[f + 1]`, and `zeros[f]` in every other row. */
export interface SparseColumns {
  starts: Int32Array;
  rows: Int32Array;
  cells: Uint8Array;
  zeros: Uint8Array;
}

export interface Matrix {
  rows: number;
  bins: Bins;
  /** u8[feature][row] */
  dense: Uint8Array;
  sparse?: SparseColumns;
}

/** Rows are written a tile at a time, which stays in the cache. */
const TILE_CELLS = 128 << 10;

export function countFeatures({ bins }: Matrix): number {
  return bins.isSet.length;
}

export function countDense(matrix: Matrix): number {
  return countFeatures(matrix) - (matrix.sparse?.zeros.length ?? 0);
}

/** A feature's bin in every row. A sparse one is written to `spare`. */
export function columnOf(matrix: Matrix, feature: number, spare: Uint8Array): Uint8Array {
  const own = feature - countDense(matrix);
  if (own < 0) return matrix.dense.subarray(feature * matrix.rows, (feature + 1) * matrix.rows);
  const { starts, rows, cells, zeros } = matrix.sparse as SparseColumns;
  spare.fill(zeros[own]);
  for (let i = starts[own]; i < starts[own + 1]; i++) spare[rows[i]] = cells[i];
  return spare;
}

/**
 * Writes some features of the rows from `start` up to `end`, row by row and `stride` apart. `valuesOf` says what stands
 * for each bin of a feature.
 */
export function writeRows(
  matrix: Matrix,
  features: Int32Array,
  [start, end]: [number, number],
  { out, stride }: { out: Uint8Array | Float32Array; stride: number },
  valuesOf: (feature: number) => Int32Array,
): void {
  const { dense, sparse } = matrix;
  const denseCount = countDense(matrix);
  const tables = Array.from(features, valuesOf);
  if (sparse) {
    const blank = Array.from(features, (f, j) => (f < denseCount ? 0 : tables[j][sparse.zeros[f - denseCount]]));
    out.set(blank);
    for (let row = 1; row < end - start; row++) out.copyWithin(row * stride, 0, features.length);
    features.forEach((feature, j) => {
      if (feature < denseCount) return;
      const [first, last] = [sparse.starts[feature - denseCount], sparse.starts[feature - denseCount + 1]];
      const { rows, cells } = sparse;
      for (let i = first + lowerBound(rows.subarray(first, last), start); i < last && rows[i] < end; i++)
        out[(rows[i] - start) * stride + j] = tables[j][cells[i]];
    });
  }
  const tile = Math.ceil(TILE_CELLS / stride);
  for (let first = start; first < end && denseCount > 0; first += tile) {
    const last = Math.min(end, first + tile);
    for (let j = 0; j < features.length; j++) {
      if (features[j] >= denseCount) continue;
      const [table, column] = [tables[j], features[j] * matrix.rows];
      for (let row = first; row < last; row++) out[(row - start) * stride + j] = table[dense[column + row]];
    }
  }
}

/** Finds an index's place in a list, or −1. Small indices skip the hash table. */
function placesOf(indices: Int32Array): (index: number) => number {
  const small = new Int32Array(1 << 16).fill(-1);
  const large = new Map<number, number>();
  indices.forEach((index, place) => {
    if (index >>> 16) large.set(index, place);
    else small[index] = place;
  });
  return (index) => (index >>> 16 ? (large.get(index) ?? -1) : small[index]);
}

/** The values of some indices, by index instead of by row. Of an index that a row repeats, the first counts. */
function transpose(
  data: SparseRows,
  indices: Int32Array,
): { starts: Int32Array; rows: Int32Array; values: Float64Array } {
  const placeOf = placesOf(indices);
  const places = new Int32Array(data.indices.length);
  const starts = new Int32Array(indices.length + 1);
  const lastRow = new Int32Array(indices.length).fill(-1);
  for (let row = 0; row < data.starts.length - 1; row++) {
    for (let i = data.starts[row]; i < data.starts[row + 1]; i++) {
      const place = placeOf(data.indices[i]);
      places[i] = place < 0 || lastRow[place] === row ? -1 : place;
      if (places[i] < 0) continue;
      lastRow[place] = row;
      starts[place + 1]++;
    }
  }
  for (let place = 0; place < indices.length; place++) starts[place + 1] += starts[place];
  const next = starts.slice();
  const rows = new Int32Array(starts[indices.length]);
  const values = new Float64Array(rows.length);
  for (let row = 0; row < data.starts.length - 1; row++) {
    for (let i = data.starts[row]; i < data.starts[row + 1]; i++) {
      if (places[i] < 0) continue;
      rows[next[places[i]]] = row;
      values[next[places[i]]++] = data.values[i];
    }
  }
  return { starts, rows, values };
}

/** The `most` commonest indices among those in at least `fewest` rows, commonest first. */
export function commonIndices({ indices }: SparseRows, fewest: number, most: number): Int32Array {
  const sorted = indices.toSorted();
  const found: number[] = [];
  const counts: number[] = [];
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    while (end < sorted.length && sorted[end] === sorted[start]) end++;
    if (end - start < fewest) continue;
    found.push(sorted[start]);
    counts.push(end - start);
  }
  const order = range(found.length).sort((a, b) => counts[b] - counts[a] || a - b);
  return order.slice(0, most).map((i) => found[i]);
}

/** Bins some indices of sparse rows. Their bins are fitted here unless they are `known`. */
export function binSparse(
  data: SparseRows,
  indices: Int32Array,
  known?: FeatureBins[],
): { sparse: SparseColumns; features: FeatureBins[] } {
  const { starts, rows, values } = transpose(data, indices);
  const features =
    known ??
    Array.from(indices, (_, f) => {
      const own = values.subarray(starts[f], starts[f + 1]);
      return fitNumber(own, Math.max(0, data.starts.length - 1 - own.length));
    });
  const cells = new Uint8Array(values.length);
  const [zero, zeros] = [Float64Array.of(0), new Uint8Array(features.length)];
  features.forEach(({ tops }, f) => {
    if (starts[f + 1] > starts[f]) binValues(tops, values.subarray(starts[f], starts[f + 1]), cells, starts[f]);
    binValues(tops, zero, zeros, f);
  });
  return { sparse: { starts, rows, cells, zeros }, features };
}

/** Some of the rows, which must be in rising order. */
export function pickRows(matrix: Matrix, picked: Int32Array): Matrix {
  if (picked.length === matrix.rows) return matrix;
  const width = countDense(matrix);
  const dense = new Uint8Array(width * picked.length);
  for (let f = 0, at = 0; f < width; f++)
    for (let i = 0; i < picked.length; i++) dense[at++] = matrix.dense[f * matrix.rows + picked[i]];
  const { sparse: all, bins } = matrix;
  if (!all) return { rows: picked.length, bins, dense };
  const placeOf = new Int32Array(matrix.rows).fill(-1);
  for (let i = 0; i < picked.length; i++) placeOf[picked[i]] = i;
  const size = all.rows.reduce((count, row) => count + Number(placeOf[row] >= 0), 0);
  const [starts, rows, cells] = [new Int32Array(all.starts.length), new Int32Array(size), new Uint8Array(size)];
  for (let f = 0, at = 0; f < all.zeros.length; starts[++f] = at) {
    for (let i = all.starts[f]; i < all.starts[f + 1]; i++) {
      if (placeOf[all.rows[i]] < 0) continue;
      rows[at] = placeOf[all.rows[i]];
      cells[at++] = all.cells[i];
    }
  }
  return { rows: picked.length, bins, dense, sparse: { starts, rows, cells, zeros: all.zeros } };
}
