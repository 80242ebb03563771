/** What a group of trees sees of a matrix: some of its features, and then features extracted from others. */
import { clamp, range } from '../arrays';
import { type Bins, binsOf, MIDDLE_RANK } from '../forest/bins';
import { columnOf, type Matrix, pickRows } from '../forest/matrix';
import { Dense, padded } from './dense';

/** Extracted features, each a weighted sum of the centred ranks of `inputs`, in units of bins. */
export interface Projection {
  inputs: Int32Array;
  /** f32[feature][padded inputs] */
  weights: Float32Array;
}

export interface Reduction {
  columns: Int32Array;
  /** How many of `columns`, from the first, are the first of FGSIT's two groups. */
  firstGroup: number;
  projection?: Projection;
}

const BLOCK_CELLS = 4 << 20;
const TILE_ROWS = 16_384;

export function countExtracted({ projection }: Reduction): number {
  return projection ? projection.weights.length / padded(projection.inputs.length) : 0;
}

/** For each column of the view: its bins, and whether it is a category. */
export function shapeOf(bins: Bins, reduction: Reduction): { levels: Uint16Array; isSet: Uint8Array } {
  const levels = new Uint16Array(reduction.columns.length + countExtracted(reduction)).fill(256);
  const isSet = new Uint8Array(levels.length);
  reduction.columns.forEach((feature, i) => {
    levels[i] = bins.starts[feature + 1] - bins.starts[feature];
    isSet[i] = bins.isSet[feature];
  });
  return { levels, isSet };
}

/** Writes the centred ranks of some features: row i of feature j goes to `out[i * rowStep + j * featureStep]`. */
export function writeRanks(
  matrix: Matrix,
  features: Int32Array,
  rows: Int32Array,
  out: Float32Array,
  [rowStep, featureStep]: [number, number],
): void {
  const spare = new Uint8Array(matrix.rows);
  for (let j = 0; j < features.length; j++) {
    const { ranks } = binsOf(matrix.bins, features[j]);
    const column = columnOf(matrix, features[j], spare);
    for (let i = 0, at = j * featureStep; i < rows.length; i++, at += rowStep)
      out[at] = ranks[column[rows[i]]] - MIDDLE_RANK;
  }
}

function writeExtracted(matrix: Matrix, projection: Projection, out: Uint8Array, first: number, width: number): void {
  const { inputs, weights } = projection;
  const block = Math.min(matrix.rows, Math.ceil(BLOCK_CELLS / inputs.length));
  const x = new Dense(block, inputs.length, width - first);
  for (let start = 0; start < matrix.rows; start += block) {
    const rows = range(Math.min(block, matrix.rows - start)).map((row) => start + row);
    if (matrix.sparse) writeRanks(pickRows(matrix, rows), inputs, range(rows.length), x.cells, [x.length, 1]);
    else writeRanks(matrix, inputs, rows, x.cells, [x.length, 1]);
    const values = x.times(weights);
    for (let k = 0; k < width - first; k++) {
      for (let i = 0; i < rows.length; i++)
        out[(start + i) * width + first + k] = clamp(Math.round(values[k * x.rows + i]) + MIDDLE_RANK, 1, 255) || 0;
    }
  }
}

/** Writes the view as u8[row][column]. */
export function writeView(matrix: Matrix, reduction: Reduction, out: Uint8Array): void {
  const { columns, projection } = reduction;
  const width = columns.length + countExtracted(reduction);
  const spare = new Uint8Array(matrix.sparse ? matrix.rows : 0);
  const tile = matrix.sparse ? matrix.rows : TILE_ROWS;
  for (let start = 0; start < matrix.rows; start += tile) {
    const end = Math.min(matrix.rows, start + tile);
    for (let j = 0; j < columns.length; j++) {
      const column = columnOf(matrix, columns[j], spare);
      for (let row = start; row < end; row++) out[row * width + j] = column[row];
    }
  }
  if (projection) writeExtracted(matrix, projection, out, columns.length, width);
}

/** Adds the importance of a view's columns to the matrix's features. An extracted one's goes by its squared weights. */
export function creditFeatures(reduction: Reduction, importance: Float64Array, features: Float64Array): void {
  const { columns, projection } = reduction;
  for (let i = 0; i < columns.length; i++) features[columns[i]] += importance[i];
  if (!projection) return;
  const { inputs, weights } = projection;
  for (let k = 0; k < countExtracted(reduction); k++) {
    const own = weights.subarray(k * padded(inputs.length), (k + 1) * padded(inputs.length));
    const total = own.reduce((squares, weight) => squares + weight * weight, 0) || 1;
    for (let j = 0; j < inputs.length; j++)
      features[inputs[j]] += (importance[columns.length + k] * own[j] * own[j]) / total;
  }
}
