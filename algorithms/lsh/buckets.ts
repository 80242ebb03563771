/**
 * p-stable locality-sensitive hashing (Datar et al., 2004), with p = 2: h(v) = ⌊(a·v + b) / w⌋ for Gaussian a.
 * Several hashes make a bucket key. One row of each bucket, weighted by the bucket's count, makes the skeleton.
 */
import type { Points } from '../points';
import { Projector, type Term } from '../projector';
import { Random } from '../random';

const HASHES = 8;

/** a·v for each hash and row. A missing value counts as the median. */
export function project(points: Points, seed: number): Points {
  const random = new Random(seed, 'lsh directions');
  const terms = Array.from(
    { length: points.width * HASHES },
    (_, i): Term => [Math.floor(i / HASHES), i % HASHES, random.gaussian()],
  );
  return new Projector(points.width, HASHES, terms).points(points);
}

/** Each row's bucket key, a whole number below 2^32, for buckets of width w. */
export function bucketKeys({ rows, values }: Points, width: number, seed: number): Uint32Array {
  const random = new Random(seed, 'lsh offsets');
  const keys = new Uint32Array(rows);
  for (let h = 0; h < HASHES; h++) addHash(keys, values.subarray(h * rows), 1 / width, random.unit());
  return keys;
}

function addHash(keys: Uint32Array, projections: Float32Array, scale: number, offset: number): void {
  for (let row = 0; row < keys.length; row++) {
    const key = keys[row] + Math.floor(projections[row] * scale + offset);
    keys[row] = Math.imul(key ^ (key >>> 15), 0x2c1b3c6d);
  }
}

function hasMoreThan(keys: Uint32Array, count: number): boolean {
  const distinct = new Set<number>();
  for (let i = 0; i < keys.length && distinct.size <= count; i++) distinct.add(keys[i] | 0);
  return distinct.size > count;
}

/** The width w that puts projected rows in about `target` buckets, by bisection on its logarithm. */
export function chooseWidth(projections: Points, target: number, seed: number): number {
  let narrow = 1 / 256;
  let wide = 4096;
  for (let step = 0; step < 8; step++) {
    const middle = Math.sqrt(narrow * wide);
    if (hasMoreThan(bucketKeys(projections, middle, seed), target)) narrow = middle;
    else wide = middle;
  }
  return narrow;
}
