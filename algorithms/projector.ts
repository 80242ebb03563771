/** A linear map from a block of points to a block of a few sums of their features. A missing value counts as 0. */
import { BLOCK } from './kernels/layout';
import { Workspace } from './kernels/workspace';
import { emptyPoints, forEachBlock, type Points, storeBlock } from './points';

export type Term = [feature: number, output: number, weight: number];

export class Projector {
  private readonly kernels: Workspace['kernels'];
  private readonly input: Float32Array;
  private readonly out: Float32Array;
  private readonly terms: Uint32Array;

  constructor(
    width: number,
    private readonly outputs: number,
    terms: readonly Term[],
  ) {
    const space = new Workspace(4 * BLOCK * (width + outputs) + 12 * terms.length);
    this.kernels = space.kernels;
    this.input = space.allocate(Float32Array, BLOCK * width);
    this.out = space.allocate(Float32Array, BLOCK * outputs);
    this.terms = space.allocate(Uint32Array, 3 * terms.length);
    const weights = new Float32Array(this.terms.buffer, this.terms.byteOffset);
    terms.forEach(([feature, output, weight], i) => {
      this.terms[3 * i] = feature;
      this.terms[3 * i + 1] = output;
      weights[3 * i + 2] = weight;
    });
  }

  /** The result is overwritten by the next call. */
  block(block: Float32Array, count: number): Float32Array {
    const { input, terms, out } = this;
    input.set(block);
    out.fill(0);
    this.kernels.addTerms(input.byteOffset, count, terms.byteOffset, terms.length / 3, out.byteOffset);
    return out;
  }

  points(points: Points): Points {
    const projected = emptyPoints(points.rows, this.outputs);
    forEachBlock(points, (block, start, count) => storeBlock(projected, this.block(block, count), start, count));
    return projected;
  }
}
