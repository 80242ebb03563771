import fc from 'fast-check';
import { range } from '../algorithms/arrays';
import { growTrees } from '../algorithms/isolation/grow';
import { CUT_RULES, SPLIT_RULES } from '../algorithms/isolation/rules';
import { ForestScorer } from '../algorithms/isolation/score';
import { gridStep, meanPath, PATH_STEP } from '../algorithms/isolation/tree';
import { bucketKeys, chooseWidth, project } from '../algorithms/lsh/buckets';
import { forEachBlock } from '../algorithms/points';
import { Random } from '../algorithms/random';
import { pointsOf, randomPoints } from './points';

const ones = (points) => new Float64Array(points.rows).fill(1);
const grow = (points, options, weights = ones(points)) =>
  growTrees(points, weights, { seed: 0, first: 0, count: 1, split: 'random', cut: 'random', ...options });

function slowPath({ trees, sampleSize }, points, row) {
  const steps = trees.map((tree) => {
    let node = 0;
    for (let split = 0; split >= 0 && tree.node.length; split = tree.node.indexOf(node)) {
      node = 2 * split + (gridStep(points.values[tree.feature[split] * points.rows + row]) > tree.cut[split] ? 2 : 1);
    }
    return tree.path[node];
  });
  return (steps.reduce((a, b) => a + b) * PATH_STEP) / (trees.length * meanPath(sampleSize));
}

test('the bit-sliced forest gives the paths of a walk down each tree', () => {
  const cases = fc.record({
    seed: fc.nat(),
    rows: fc.integer({ min: 2, max: 1200 }),
    width: fc.integer({ min: 1, max: 12 }),
    count: fc.integer({ min: 1, max: 40 }),
    split: fc.constantFrom(...SPLIT_RULES),
    cut: fc.constantFrom(...CUT_RULES),
  });
  fc.assert(
    fc.property(cases, ({ rows, width, ...options }) => {
      const forest = {
        trees: grow(randomPoints(options.seed, rows, width, 0.05), options),
        sampleSize: Math.min(256, rows),
      };
      const scorer = new ForestScorer(forest);
      const points = randomPoints(options.seed + 1, rows, width, 0.05);
      const paths = new Float64Array(rows);
      forEachBlock(points, (block, start, count) => scorer.paths(block, count, paths.subarray(start)));
      expect(Math.max(...paths.map((path, row) => Math.abs(path - slowPath(forest, points, row))))).toBeLessThan(1e-12);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a tree depends on its number, not on the trees grown before it', () => {
  const points = randomPoints(1, 900, 12);
  const rules = { split: 'low-entropy', cut: 'sparse' };
  expect(grow(points, { ...rules, first: 7, count: 3 })).toEqual(grow(points, { ...rules, count: 10 }).slice(7));
});

test('c(n) is the mean path of a failed search in a binary tree', () => {
  const harmonic = (n) => [...range(n)].reduce((total, i) => total + 1 / (i + 1), 0);
  expect([1, 2].map(meanPath)).toEqual([0, 1]);
  expect(meanPath(256)).toBeCloseTo(2 * harmonic(255) - (2 * 255) / 256, 2);
});

describe('the rules', () => {
  // Feature 0 is flat. Feature 1 is nearly all at one end.
  const points = pointsOf([...range(200)].map((i) => [i / 100, i < 195 ? i / 2000 : 2]));
  const roots = (options) => grow(points, { count: 50, ...options });

  test('highest entropy takes the flat feature, and low entropy nearly always the other', () => {
    expect(roots({ split: 'highest-entropy' }).every((tree) => tree.feature[0] === 0)).toBe(true);
    expect(roots({ split: 'low-entropy' }).filter((tree) => tree.feature[0] === 1).length).toBeGreaterThan(44);
  });

  test.each([
    ['median', 1],
    ['mean', 1.5],
  ])('a %s cut falls there', (cut, value) => {
    const [tree] = grow(pointsOf([[0], [0.5], [1], [2], [4]]), { cut });
    expect(tree.cut[0]).toBe(gridStep(value));
  });

  test("a leaf's size is its weight", () => {
    const [tree] = grow(pointsOf([[0], [1]]), {}, Float64Array.of(999, 1));
    expect([...tree.share]).toEqual([1, 0.999, 0.001].map(Math.fround));
    expect(tree.path[1]).toBeGreaterThan(tree.path[2]);
  });
});

describe('LSH', () => {
  const points = randomPoints(3, 4000, 6);

  test.each([300, 1500])('the width gives about %d buckets', (target) => {
    const buckets = new Set(bucketKeys(project(points, 0), chooseWidth(project(points, 0), target, 0), 0)).size;
    expect(buckets).toBeGreaterThanOrEqual(target);
    expect(buckets).toBeLessThan(1.4 * target);
  });

  test('near rows share a bucket, and far rows do not', () => {
    const random = new Random(0, 'test');
    const keys = (noise) =>
      bucketKeys(project({ ...points, values: points.values.map((v) => v + noise * random.gaussian()) }, 0), 4, 0);
    const plain = keys(0);
    const kept = (noise) => keys(noise).filter((key, row) => key === plain[row]).length / points.rows;
    expect(kept(0.01)).toBeGreaterThan(0.9);
    expect(kept(2)).toBeLessThan(0.01);
  });
});
