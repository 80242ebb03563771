import { inverse, Matrix } from 'ml-matrix';
import { Covariance } from '../algorithms/anomaly/covariance';
import { reachesOf } from '../algorithms/anomaly/reach';
import { range, sum } from '../algorithms/arrays';
import { Projector } from '../algorithms/projector';
import { Random } from '../algorithms/random';

function gaussians(rows, width) {
  const random = new Random(rows, 'test');
  return { rows, width, values: new Float32Array(rows * width).map(() => 1 + random.gaussian()) };
}

const rowsOf = ({ rows, width, values }) =>
  Array.from(range(rows), (row) => Array.from(range(width), (f) => values[f * rows + row] || 0));
const mean = (values) => sum(values) / values.length;

function expectClose(actual, expected) {
  expect(actual).toHaveLength(expected.length);
  expect(Math.max(...expected.map((value, i) => Math.abs(actual[i] - value)))).toBeLessThan(1e-4);
}

test.each([
  [50, 1],
  [203, 7],
  [600, 20],
])('the inverse covariance of %i rows of %i is that of plain algebra', (rows, width) => {
  const points = gaussians(rows, width);
  points.values[3] = Number.NaN;
  const table = new Matrix(rowsOf(points));
  const centred = table.clone().center('column');
  const expected = centred.transpose().mmul(centred).div(rows);
  const covariance = new Covariance(width, 600);
  // It is used again for fewer rows.
  covariance.inverse(covariance.measure(gaussians(600, width)).variances);
  const { centre, variances } = covariance.measure(points);
  expectClose(centre, table.mean('column'));
  expectClose(covariance.inverse(variances), inverse(expected).to1DArray());
});

test.each([2, 17, 100])('the reaches of %i rows are those found by sorting', (rows) => {
  const points = gaussians(rows, 3);
  const all = rowsOf(points);
  const nearest = all.map((own, row) =>
    all
      .map((other, i) => ({ i, distance: sum(other.map((value, f) => Math.abs(value - own[f]))) }))
      .filter(({ i }) => i !== row)
      .sort((a, b) => a.distance - b.distance)
      .slice(0, Math.ceil(0.17 * rows)),
  );
  const raw = nearest.map((some) => mean(some.map(({ distance }) => distance)));
  const floor = 0.02 * raw.toSorted((a, b) => a - b)[Math.ceil(rows / 2) - 1];
  const [{ own, nearby }] = reachesOf(points, [0.17]);
  expectClose(
    own,
    raw.map((reach) => reach + floor),
  );
  expectClose(
    nearby,
    nearest.map((some) => 1 / mean(some.map(({ i }) => 1 / (raw[i] + floor)))),
  );
});

test('a projection adds up its terms, over several blocks, with a missing value as 0', () => {
  const points = gaussians(1100, 3);
  points.values[700] = Number.NaN;
  const terms = [
    [0, 0, 2],
    [2, 0, -1],
    [1, 1, 0.5],
  ];
  expectClose(
    rowsOf(new Projector(3, 2, terms).points(points)).flat(),
    rowsOf(points).flatMap(([a, b, c]) => [2 * a - c, 0.5 * b]),
  );
});
