/** A large matrix of floats in the kernels' memory, and what is computed from it. Its sides are padded with zeros. */
import { range } from '../arrays';
import type { ForestKernels } from '../forest/kernels';
import { Workspace } from '../kernels/workspace';
import type { Random } from '../random';

const SVM_EPOCHS = 12;

export function padded(length: number): number {
  return 4 * Math.ceil(length / 4);
}

export class Dense {
  readonly rows: number;
  readonly length: number;
  /** f32[rows][length] */
  readonly cells: Float32Array;
  private readonly kernels: ForestKernels;
  private readonly given: Float32Array;
  private readonly out: Float32Array;
  private readonly order: Int32Array;
  private readonly duals: Float32Array;

  /** It will be multiplied by at most `vectors` vectors at once. */
  constructor(rows: number, length: number, vectors: number) {
    this.rows = padded(rows);
    this.length = padded(length);
    const space = new Workspace<ForestKernels>(4 * (this.rows + vectors) * (this.length + vectors + 2));
    this.kernels = space.kernels;
    this.cells = space.allocate(Float32Array, this.rows * this.length);
    this.given = space.allocate(Float32Array, vectors * this.length + 1);
    this.out = space.allocate(Float32Array, vectors * this.rows);
    this.order = space.allocate(Int32Array, rows);
    this.duals = space.allocate(Float32Array, rows);
  }

  /** f32[vector][length] → f32[vector][rows]: each vector's product with each row. */
  times(vectors: Float32Array): Float32Array {
    const { cells, given, out, rows, length } = this;
    const count = vectors.length / length;
    given.set(vectors);
    this.kernels.products(cells.byteOffset, rows, given.byteOffset, count, length, out.byteOffset);
    return out.slice(0, count * rows);
  }

  /** The weights of a linear SVM for rows of sign 1 or −1, by dual coordinate descent (Hsieh et al., 2008). */
  separate(signs: Float32Array, ridge: number, random: Random): Float32Array {
    const { cells, given, out, order, duals, length } = this;
    given.fill(0);
    duals.fill(0);
    out.set(signs);
    order.set(range(order.length));
    for (let epoch = 0; epoch < SVM_EPOCHS; epoch++) {
      for (let i = 0; i < order.length; i++) random.next(order, i);
      const [x, rows, plane] = [cells.byteOffset, order.byteOffset, given.byteOffset];
      this.kernels.svmEpoch(x, length, rows, order.length, out.byteOffset, duals.byteOffset, plane, ridge);
    }
    return given.slice(0, length);
  }
}
