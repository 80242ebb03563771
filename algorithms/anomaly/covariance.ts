/** The covariance of some points, and its inverse. A missing value counts as 0. */
import { Workspace } from '../kernels/workspace';
import type { Points } from '../points';

export class Covariance {
  private readonly kernels: Workspace['kernels'];
  /** f32[width][rows], both padded to a multiple of four. */
  private readonly centred: Float32Array;
  private readonly products: Float32Array;
  /** f64[width][stride] */
  private readonly matrix: Float64Array;
  private readonly stride: number;

  constructor(
    private readonly width: number,
    mostRows: number,
  ) {
    this.stride = 4 * Math.ceil(width / 4);
    const space = new Workspace(4 * this.stride * (mostRows + 8 + 2 * this.stride));
    this.kernels = space.kernels;
    this.centred = space.allocate(Float32Array, this.stride * (mostRows + 4));
    this.products = space.allocate(Float32Array, 4 * this.stride);
    this.matrix = space.allocate(Float64Array, this.stride * this.stride);
  }

  /** Takes the covariance of `points`, and returns their mean and their variances. */
  measure({ rows, width, values }: Points): { centre: Float32Array; variances: Float64Array } {
    const { kernels, centred, products, matrix, stride } = this;
    const length = 4 * Math.ceil(rows / 4);
    const start = centred.byteOffset;
    centred.fill(0);
    const centre = new Float32Array(width).map((_, f) => {
      centred.set(values.subarray(f * rows, (f + 1) * rows), f * length);
      return kernels.centreColumn(start + 4 * f * length, rows);
    });
    for (let a = 0; a < stride; a += 4) {
      kernels.products(start + 4 * a * length, 4, start, a + 4, length, products.byteOffset);
      for (let i = 0; i < 4 * (a + 4); i++) {
        const [row, column] = [a + (i & 3), i >> 2];
        matrix[row * stride + column] = matrix[column * stride + row] = products[i] / rows;
      }
    }
    return { centre, variances: new Float64Array(width).map((_, f) => matrix[f * (stride + 1)]) };
  }

  /** The inverse, row by row, of what was last measured, with these in place of its variances. */
  inverse(variances: Float64Array): Float32Array {
    const { width, matrix, stride } = this;
    for (let f = 0; f < width; f++) matrix[f * (stride + 1)] = variances[f];
    this.kernels.invert(matrix.byteOffset, width, 8 * stride);
    const inverse = new Float32Array(width * width);
    for (let f = 0; f < width; f++) inverse.set(matrix.subarray(f * stride, f * stride + width), f * width);
    return inverse;
  }
}
