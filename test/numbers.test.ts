import fc from 'fast-check';
import { Matrix } from 'ml-matrix';
import { fitNeighbours, NeighbourScorer } from '../algorithms/anomaly/neighbours';
import { applyRelations, fitRelations, RelationScorer } from '../algorithms/anomaly/relations';
import { quantile, range, sum } from '../algorithms/arrays';
import { GROUPS, KNEE, REFERENCE_HEAD } from '../algorithms/kernels/layout';
import { binOf, histogramOf, mergeHistograms, rankingMetrics } from '../algorithms/metrics/ranking';
import { forEachBlock } from '../algorithms/points';
import { hashUnit, keyFor, Random } from '../algorithms/random';
import { BlockMapper, expand, fitScale } from '../algorithms/scale';
import { cutBelow, keepTop, passes } from '../algorithms/top';
import { pack, unpack } from '../data/pack';
import { pointsOf, randomPoints, rowOf } from './points';

const check = (property, numRuns = 100) => fc.assert(property, { seed: 7, numRuns });
const tied = fc.array(
  fc.integer({ min: 0, max: 16 }).map((n) => n / 16),
  { minLength: 1, maxLength: 80 },
);

test('quantile is the value at that place in sorted order', () => {
  check(
    fc.property(tied, fc.double({ min: 0, max: 1, noNaN: true }), (values, share) => {
      const sorted = values.toSorted((a, b) => a - b);
      expect(quantile(Float64Array.from(values), share)).toBe(
        sorted[Math.max(0, Math.ceil(share * values.length) - 1)],
      );
    }),
  );
});

test('row hashes are even, also past 2^32, and differ by seed', () => {
  for (const first of [0, 2 ** 32 - 500, 2 ** 45]) {
    const low = (seed) => [...range(100_000)].filter((i) => hashUnit(keyFor(seed, 'sample'), first + i) < 0.1);
    const other = new Set(low(1));
    expect(Math.abs(other.size - 10_000)).toBeLessThan(400);
    expect(Math.abs(low(0).filter((row) => other.has(row)).length - 1000)).toBeLessThan(150);
  }
});

test('the top of any split into parts is the top of a sort, with ties by row', () => {
  check(
    fc.property(fc.array(tied, { minLength: 1, maxLength: 4 }), fc.integer({ min: 1, max: 90 }), (parts, count) => {
      let next = 0;
      const tops = parts.map((part) =>
        keepTop([{ scores: Float64Array.from(part), rows: Float64Array.from(part, () => next++) }], count),
      );
      const cut = cutBelow(keepTop(tops, count));
      const scores = parts.flat();
      const wanted = [...scores.keys()].sort((a, b) => scores[b] - scores[a] || a - b).slice(0, count);
      expect([...scores.keys()].filter((row) => passes(cut, scores[row], row))).toEqual(wanted.sort((a, b) => a - b));
    }),
  );
});

test('metrics from merged histograms are those of comparing every pair', () => {
  const histogram = (scores) =>
    [scores.slice(0, 3), scores.slice(3)]
      .map((part) => histogramOf(Uint32Array.from(part, binOf)))
      .reduce(mergeHistograms);
  check(
    fc.property(tied, tied, (bad, good) => {
      const pairs = bad.flatMap((a) => good.map((b) => (a > b ? 1 : a === b ? 0.5 : 0)));
      const atLeast = (scores, score) => scores.filter((other) => other >= score).length;
      const precisions = bad.map((score) => atLeast(bad, score) / atLeast([...bad, ...good], score));
      const { rocAuc, averagePrecision } = rankingMetrics(histogram(bad), histogram(good));
      expect(rocAuc).toBeCloseTo(sum(pairs) / pairs.length, 12);
      expect(averagePrecision).toBeCloseTo(sum(precisions) / bad.length, 12);
    }),
  );
});

test('packing keeps JSON and typed arrays', () => {
  check(
    fc.property(fc.array(fc.string()), fc.float64Array(), fc.int16Array(), (texts, doubles, shorts) => {
      const value = { texts, nested: [{ shorts }, { doubles: doubles.subarray(1) }] };
      expect(unpack(pack(value))).toEqual(value);
    }),
  );
});

describe('scaling', () => {
  function scaled(values, scale) {
    const scaler = new BlockMapper([{ scale }]);
    scaler.input.set(values);
    scaler.map(0, values.length);
    return [...scaler.block.subarray(0, values.length)];
  }

  test('is linear up to the knee, and `expand` undoes it', () => {
    const values = [0, 0.25, -KNEE, 7, -123.5, 1e6];
    const out = scaled(values, { centre: 0, spread: 1 });
    expect(out.slice(0, 3)).toEqual(values.slice(0, 3));
    for (const i of [3, 4, 5]) expect(expand(out[i]) / values[i]).toBeCloseTo(1, 4);
  });

  test('keeps extremes finite and in order, and a missing value missing', () => {
    const out = scaled([Number.NaN, -1e308, -1e20, 1e9, 1e20, Number.POSITIVE_INFINITY], { centre: 3, spread: 0.01 });
    expect(out[0]).toBeNaN();
    expect(out.slice(1).every((value, i) => Number.isFinite(value) && !(value <= out[i]))).toBe(true);
  });

  test.each([
    [1700000001, 1700000060],
    [0, 1e-7],
    [1, 1 + Number.EPSILON],
  ])('tells %d from %d', (usual, rare) => {
    const [a, b] = scaled([usual, rare], fitScale(Float64Array.from(range(500), (i) => (i ? usual : rare))));
    expect([a, b > KNEE]).toEqual([0, true]);
  });
});

describe('relations', () => {
  test('the kernel gives the distance and residuals of plain matrix products', () => {
    const points = randomPoints(5, 700, 7);
    const relations = fitRelations(points, new Float64Array(7));
    const precision = Matrix.from1DArray(7, 7, relations.precision);
    const scorer = new RelationScorer(relations);
    forEachBlock(points, (block, start, count) => {
      scorer.score(block, count);
      for (const row of range(count)) {
        const x = Matrix.columnVector(rowOf(points, start + row).map((value, f) => value - relations.centre[f]));
        const y = precision.mmul(x).to1DArray();
        expect(scorer.mahalanobis(row)).toBeCloseTo(Math.sqrt(x.dot(y)), 3);
        expect(scorer.worstResidual(row)).toBeCloseTo(
          Math.max(...y.map((value, f) => Math.abs(value) / Math.sqrt(precision.get(f, f)))),
          3,
        );
      }
    });
  });

  test('a missing value is filled in from the features that go with it', () => {
    const random = new Random(0, 'test');
    const rows = [...range(2000)]
      .map(() => random.gaussian())
      .map((x) => [x, 0.05 * random.gaussian() - x, random.gaussian()]);
    const { filled } = applyRelations(fitRelations(pointsOf(rows), [0, 0, 0]), pointsOf([[2, Number.NaN, 0.5]]));
    expect(rowOf(filled, 0)).toEqual([2, expect.closeTo(-1.8, 0), 0.5]);
  });
});

test('the distance kernel finds the nearest reference of each group', () => {
  check(
    fc.property(fc.nat(), fc.integer({ min: 20, max: 150 }), fc.integer({ min: 1, max: 40 }), (seed, rows, width) => {
      const sample = randomPoints(seed, rows, width);
      const neighbours = fitNeighbours(sample);
      const scorer = new NeighbourScorer(neighbours);
      expect(neighbours.references.every((value, i) => i % (REFERENCE_HEAD + width) !== 2 || value > 0)).toBe(true);
      const size = REFERENCE_HEAD + width;
      const group = (g) =>
        [...range(neighbours.starts[g + 1])]
          .slice(neighbours.starts[g])
          .map((i) => [...neighbours.references.subarray(i * size, (i + 1) * size)]);
      const unit = Math.floor(32767 / (24 + 4 * width));
      const points = randomPoints(seed + 1, 70, width);
      const [plain, relative] = [new Float64Array(70), new Float64Array(70)];
      forEachBlock(points, (block, _, count) => scorer.score(block, count, plain, relative));
      for (const row of range(70)) {
        const point = rowOf(points, row);
        const distance = (reference) =>
          sum(point.map((value, f) => Math.abs(value - reference[REFERENCE_HEAD + f] / unit)));
        const nearest = (kind, weight) =>
          [...range(GROUPS)].map((g) =>
            Math.min(
              ...group(g)
                .filter((r) => r[kind] === 0)
                .map((r) => distance(r) * weight(r)),
            ),
          );
        for (const [actual, wanted] of [
          [plain[row], nearest(0, () => 1)],
          [relative[row], nearest(1, (r) => r[2] / 32768)],
        ]) {
          const tolerance = (width + 4) / unit;
          if (Math.min(...wanted) > tolerance && sum(point.map(Math.abs)) < 24 + 3 * width)
            expect(Math.abs(actual - sum(wanted) / GROUPS)).toBeLessThan(tolerance);
        }
      }
    }),
    20,
  );
});
