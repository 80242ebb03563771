/** What a group of trees sees of a matrix: some of its features, and then features extracted from others. */
import { clamp, range } from '../arrays';
import { type Bins, binsOf, MIDDLE_RANK } from '../forest/bins';
import { columnOf, type Matrix, writeRows } from '../forest/matrix';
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

const BLOCK_CELLS = 1 << 20;
const EVERY_BIN = range(256);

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

function centredRanks(bins: Bins, feature: number): Int32Array {
  return new Int32Array(binsOf(bins, feature).ranks).map((rank) => rank - MIDDLE_RANK);
}

/** Writes the centred ranks of some rows, a feature at a time and `stride` apart. */
export function writeRanks(
  matrix: Matrix,
  features: Int32Array,
  rows: Int32Array,
  out: Float32Array,
  stride: number,
): void {
  const spare = new Uint8Array(matrix.rows);
  for (let j = 0; j < features.length; j++) {
    const ranks = centredRanks(matrix.bins, features[j]);
    const column = columnOf(matrix, features[j], spare);
    for (let i = 0; i < rows.length; i++) out[j * stride + i] = ranks[column[rows[i]]];
  }
}

/** Writes the view of matrices that share their bins, as u8[row][column]. */
export class Viewer {
  readonly width: number;
  private readonly ranks = new Map<number, Int32Array>();
  private inputs?: Dense;

  constructor(private readonly reduction: Reduction) {
    this.width = reduction.columns.length + countExtracted(reduction);
  }

  write(matrix: Matrix, out: Uint8Array): void {
    const { columns, projection } = this.reduction;
    writeRows(matrix, columns, [0, matrix.rows], { out, stride: this.width }, () => EVERY_BIN);
    if (projection) this.extract(matrix, projection, out);
  }

  private extract(matrix: Matrix, { inputs, weights }: Projection, out: Uint8Array): void {
    const { width, ranks } = this;
    const first = this.reduction.columns.length;
    const block = Math.min(matrix.rows, Math.ceil(BLOCK_CELLS / inputs.length));
    if (this.inputs?.rows !== padded(block)) this.inputs = new Dense(block, inputs.length, width - first);
    if (ranks.size === 0) for (const feature of inputs) ranks.set(feature, centredRanks(matrix.bins, feature));
    const x = this.inputs;
    for (let start = 0; start < matrix.rows; start += block) {
      const count = Math.min(block, matrix.rows - start);
      writeRows(
        matrix,
        inputs,
        [start, start + count],
        { out: x.cells, stride: x.length },
        (f) => ranks.get(f) as Int32Array,
      );
      const values = x.times(weights);
      for (let k = 0; k < width - first; k++) {
        for (let i = 0; i < count; i++)
          out[(start + i) * width + first + k] = clamp(Math.round(values[k * x.rows + i]) + MIDDLE_RANK, 1, 255) || 0;
      }
    }
  }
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
