/** Projects a very wide table before distances are taken: each feature is added, with a hashed sign, to one of a few. */
import { BLOCK } from '../kernels/layout';
import { emptyPoints, forEachBlock, type Points, storeBlock } from '../points';
import { hash32 } from '../random';

const WIDEST = 192;

export function foldedWidth(width: number): number {
  return Math.min(width, WIDEST);
}

/** Returns `block` itself when it is narrow enough, and otherwise folds it into `out`. */
export function foldBlock(block: Float32Array, count: number, out: Float32Array): Float32Array {
  const width = block.length / BLOCK;
  if (width <= WIDEST) return block;
  const size = Math.sqrt(WIDEST / width);
  out.fill(0);
  for (let feature = 0; feature < width; feature++) {
    const weight = hash32(0, feature) < 0 ? -size : size;
    const to = (feature % WIDEST) * BLOCK;
    for (let row = 0; row < count; row++) out[to + row] += weight * (block[feature * BLOCK + row] || 0);
  }
  return out;
}

export function foldPoints(points: Points): Points {
  const folded = emptyPoints(points.rows, foldedWidth(points.width));
  const spare = new Float32Array(folded.width * BLOCK);
  forEachBlock(points, (block, start, count) => storeBlock(folded, foldBlock(block, count, spare), start, count));
  return folded;
}
