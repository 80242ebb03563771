import fc from 'fast-check';
import { range, sum } from '../algorithms/arrays';
import { binValues, fitNumber, joinBins } from '../algorithms/forest/bins';
import { dealFolds, keptShares } from '../algorithms/forest/examples';
import { FOREST_WORDS, Grower } from '../algorithms/forest/grow';
import { PLAIN } from '../algorithms/forest/styles';
import { isSoundTree } from '../algorithms/forest/vote';
import { Random } from '../algorithms/random';
import { keeping } from '../algorithms/reduction/candidates';
import { Dense } from '../algorithms/reduction/dense';
import { minimise, pose } from '../algorithms/reduction/extract';
import { firstGroup } from '../algorithms/reduction/group';
import { binFields } from '../data/encoding/binned';

function noise(rows, width, classes, seed) {
  const random = new Random(seed, 'test');
  const values = Array.from({ length: width }, () => new Float64Array(rows).map(() => random.below(20)));
  const labels = new Uint16Array(rows).map(() => random.below(classes));
  const bins = joinBins(values.map((own) => fitNumber(own)));
  const matrix = { rows, bins, dense: binFields(bins, values, rows) };
  return {
    matrix,
    labels,
    folds: dealFolds(labels, classes, seed),
    weights: new Float64Array(classes).map((_, c) => 1 + c),
  };
}

test('a few distinct values each get a bin, in order', () => {
  const property = fc.property(fc.array(fc.double({ noNaN: true }), { minLength: 1, maxLength: 255 }), (values) => {
    const { tops } = fitNumber(new Float64Array(values));
    const bins = new Uint8Array(values.length + 1);
    binValues(tops, Float64Array.of(...values, Number.NaN), bins, 0);
    return (
      bins.indexOf(0) === values.length && values.every((a, i) => values.every((b, j) => a < b === bins[i] < bins[j]))
    );
  });
  fc.assert(property, { seed: 1 });
});

test.each([2, 3, 7])('a stump of %i classes gains what a search of every cut does', (classes) => {
  const examples = noise(300, 6, classes, classes);
  const [gains, entries] = [new Float64Array(6), new Int32Array(602)];
  const { bag } = new Grower(examples, keeping(range(6)), -1, 1).grow(
    { ...PLAIN, splitFeatures: 6, maxDepth: 1 },
    0,
    0,
    gains,
  );
  const drawn = [...range(bag.fill(entries, examples.labels, 1))].map((i) => [
    entries[2 * i],
    entries[2 * i + 1] >> 16,
  ]);
  const purity = (rows) => {
    const totals = new Float64Array(classes);
    for (const [row, draws] of rows) totals[examples.labels[row]] += draws * examples.weights[examples.labels[row]];
    return sum(totals.map((total) => total * total)) / sum(totals) || 0;
  };
  const side = (f, cut, right) => drawn.filter(([row]) => examples.matrix.dense[f * 300 + row] > cut === right);
  const cuts = [...range(6)].flatMap((f) =>
    [...range(20)].map((cut) => purity(side(f, cut, true)) + purity(side(f, cut, false))),
  );
  expect(sum(gains) / 256).toBeCloseTo(Math.max(...cuts) - purity(drawn), 2);
});

test('a tree keeps to its share of the model', () => {
  const { words } = new Grower(noise(20_000, 4, 5, 1), keeping(range(4)), -1, 5000).grow(
    PLAIN,
    0,
    0,
    new Float64Array(4),
  );
  expect(words.length).toBeLessThanOrEqual(FOREST_WORDS / 5000);
  expect(words.length).toBeGreaterThan(FOREST_WORDS / 10_000);
  expect(isSoundTree(words, new Uint16Array(4).fill(21), 5)).toBe(true);
});

test('a sample keeps a rare class whole', () => {
  const shares = keptShares([1e6, 100], 10_000);
  expect([Math.round(shares[0] * 1e6), shares[1]]).toEqual([9900, 1]);
});

test('extraction lowers its loss, and keeps W orthonormal', () => {
  const { problem, start } = pose(noise(150, 30, 3, 1), range(150), range(30), new Random(0, 'test'));
  const path = minimise(problem, start);
  const { w, loss } = path[path.length - 1];
  expect(loss).toBeLessThan(path[0].loss);
  const basis = new Dense(w.length, 30, 1);
  for (const [i, own] of w.entries()) basis.cells.set(own, i * basis.length);
  for (const [i, own] of w.entries())
    for (const [j, dot] of basis.times(own).entries()) expect(dot).toBeCloseTo(Number(i === j), 4);
});

test('grouping prefers a column that interacts to one that repeats', () => {
  const bit = (shift) => Uint8Array.from(range(64), (row) => (row >> shift) & 1);
  const labels = Uint16Array.from(range(64), (row) => (row & 1) + 2 * ((row ^ (row >> 1)) & 1));
  expect(firstGroup([bit(0), bit(0), bit(4), bit(1)], labels, 4)).toEqual([0, 3]);
});
