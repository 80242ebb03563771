/**
 * p-stable locality-sensitive hashing (Datar et al., 2004), with p = 2: h(v) = ⌊(a·v + b) / w⌋ for Gaussian a.
 * Several hashes make a bucket key. One row of each bucket, weighted by the bucket's count, makes the skeleton.
 */
import type { Points } from '../points';
import { hash32, Random } from '../random';

const HASHES = 8;

/** a·v for each row and hash, row by row. A missing value counts as the median. */
export function project(points: Points, seed: number): Float64Array {
  const random = new Random(seed, 'lsh directions');
  const projections = new Float64Array(points.rows * HASHES);
  const direction = new Float64Array(HASHES);
  for (let feature = 0; feature < points.width; feature++) {
    for (let h = 0; h < HASHES; h++) direction[h] = random.gaussian();
    for (let row = 0; row < points.rows; row++) {
      const value = points.values[feature * points.rows + row] || 0;
      for (let h = 0; h < HASHES; h++) projections[row * HASHES + h] += value * direction[h];
    }
  }
  return projections;
}

/** Each row's bucket key, a whole number below 2^32, for buckets of width w. */
export function bucketKeys(projections: Float64Array, width: number, seed: number): Uint32Array {
  const random = new Random(seed, 'lsh offsets');
  const offsets = Float64Array.from({ length: HASHES }, () => random.unit());
  const keys = new Uint32Array(projections.length / HASHES);
  for (let row = 0; row < keys.length; row++) {
    let key = 0;
    for (let h = 0; h < HASHES; h++) {
      key = Math.imul(key ^ (key >>> 15), 0x2c1b3c6d) + Math.floor(projections[row * HASHES + h] / width + offsets[h]);
    }
    keys[row] = hash32(0, key | 0);
  }
  return keys;
}

function countDistinct(keys: Uint32Array): number {
  keys.sort();
  let distinct = 1;
  for (let i = 1; i < keys.length; i++) if (keys[i] !== keys[i - 1]) distinct++;
  return distinct;
}

/** The width w that puts `points` in about `target` buckets, by bisection on its logarithm. */
export function chooseWidth(points: Points, target: number, seed: number): number {
  const projections = project(points, seed);
  let narrow = 1 / 256;
  let wide = 4096;
  for (let step = 0; step < 8; step++) {
    const middle = Math.sqrt(narrow * wide);
    if (countDistinct(bucketKeys(projections, middle, seed)) > target) narrow = middle;
    else wide = middle;
  }
  return narrow;
}
