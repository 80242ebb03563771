import fc from 'fast-check';
import { range, sum } from '../algorithms/arrays';
import { binValues, fitCategory, fitNumber, joinBins } from '../algorithms/forest/bins';
import { dealFolds, keptShares } from '../algorithms/forest/examples';
import { FOREST_WORDS, Grower } from '../algorithms/forest/grow';
import { MORE_CLASSES, SET_SPLIT, SHIFT_SPLIT } from '../algorithms/forest/layout';
import { chooseBest } from '../algorithms/forest/pilot';
import { PLAIN } from '../algorithms/forest/styles';
import { isSoundTree, Voter } from '../algorithms/forest/vote';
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

test.each([2, 3, 7, 400])('a stump of %i classes gains what a search of every cut does', (classes) => {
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

test('a category of many values does not win a split from a weak number by chance', () => {
  const random = new Random(1, 'test');
  const rows = 1000;
  const values = [new Float64Array(rows).map(() => random.below(200)), new Float64Array(rows).map(() => random.unit())];
  const labels = Uint16Array.from(values[1], (value) => Number(random.unit() < 0.15 + 0.7 * value));
  const bins = joinBins([fitCategory(200), fitNumber(values[1])]);
  const matrix = { rows, bins, dense: binFields(bins, values, rows) };
  const examples = { matrix, labels, folds: dealFolds(labels, 2, 0), weights: Float64Array.of(1, 1) };
  const [grower, gains] = [new Grower(examples, keeping(range(2)), -1, 10), new Float64Array(2)];
  for (const tree of range(10)) grower.grow({ ...PLAIN, splitFeatures: 2, maxDepth: 1 }, 0, tree, gains);
  expect(gains[0]).toBe(0);
});

test.each([0, 1])('votes are those of a plain walk down each tree, with %i categories', (categories) => {
  const examples = noise(301, 4, 3, 2);
  examples.matrix.bins.isSet[0] = categories;
  for (let cell = 0; cell < examples.matrix.dense.length; cell += 7) examples.matrix.dense[cell] = 0;
  const grower = new Grower(examples, keeping(range(4)), -1, 5);
  const trees = [...range(5)].map((tree) => grower.grow(PLAIN, 0, tree, new Float64Array(4)).words);
  const expected = new Uint32Array(301 * 3);
  for (const row of range(301)) {
    for (const words of trees) {
      let link = words[0];
      while (link >= 0) {
        const [word, bin] = [words[link], grower.cells[4 * row + (words[link] >>> 16)]];
        const above =
          bin === 0 ? Boolean(word & SHIFT_SPLIT) : bin - Number(Boolean(word & SHIFT_SPLIT)) > (word & 255);
        link = words[link + 1 + (word & SET_SPLIT ? (words[link + 3] >> bin) & 1 : Number(above))];
      }
      for (let leaf = ~link, more = true; more; more = Boolean(words[leaf++] & MORE_CLASSES))
        expected[3 * row + ((words[leaf] >> 16) & 1023)] += words[leaf] & 65535;
    }
  }
  const voter = new Voter(trees, grower.isSet, 3);
  voter.load(grower.cells, 0, 301);
  voter.voteAll();
  expect([...voter.votes.subarray(0, 903)]).toEqual([...expected]);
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

test('a timid pilot that is mostly right beats a bold one that errs more', () => {
  // Of two classes, it gives the one that it names this much more than a half.
  const trial = (margin, wrong) => ({
    squares: new Float64Array(100).fill(2 * margin * margin),
    leads: new Float64Array(100).map((_, row) => (row < wrong ? -margin : margin)),
    weight: 100,
    blind: 0.5,
  });
  const { best, scores } = chooseBest([[trial(0.5, 20), trial(0.05, 5)]]);
  expect(best).toBe(1);
  expect(scores[0]).toBeCloseTo(2 * 0.2);
  expect(scores[1]).toBeCloseTo(2 * 0.05 * 0.95);
});
