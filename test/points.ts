import { range } from '../algorithms/arrays';
import { Random } from '../algorithms/random';

export function pointsOf(rows) {
  const values = Float32Array.from([...rows[0].keys()].flatMap((feature) => rows.map((row) => row[feature])));
  return { rows: rows.length, width: rows[0].length, values };
}

export const rowOf = (points, row) =>
  [...range(points.width)].map((feature) => points.values[feature * points.rows + row]);

/** Gaussian features, of which every third is rounded, with some far values and some missing. */
export function randomPoints(seed, rows, width, missing = 0) {
  const random = new Random(seed, 'points');
  const values = new Float32Array(rows * width).map((_, i) => {
    const value = random.gaussian() * (random.unit() < 0.01 ? 8 : 1);
    return random.unit() < missing ? Number.NaN : Math.floor(i / rows) % 3 === 2 ? Math.round(value) : value;
  });
  return { rows, width, values };
}
