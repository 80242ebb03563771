import fc from 'fast-check';
import { Random } from '../algorithms/random';
import { LdvpWindow } from '../algorithms/stream/ldvp';
import { outlierCut } from '../algorithms/stream/outliers';

const total = (values) => values.reduce((a, b) => a + b, 0);
const dot = (o, p, q) => total(o.map((value, f) => (value - p[f]) * (value - q[f])));

/** FASTLDVP by its definitions, pair by pair. */
function bruteForce(rows) {
  const squares = rows.map((o) => rows.map((p) => dot(o, p, p)));
  const fourths = squares.map((own) => own.toSorted((a, b) => a - b)[4]).sort((a, b) => a - b);
  const curve = fourths.map(Math.sqrt);
  const slope = (curve.at(-1) - curve[0]) / (rows.length - 1);
  const depths = curve.slice(0, -1).map((height, i) => slope * i - height);
  const radius = rows.length > 4 ? fourths[depths.indexOf(Math.max(...depths))] : 0;
  const members = squares.map((own) => [...own.keys()].filter((p) => own[p] <= radius));
  const values = members.map((near) => {
    if (near.length < 3) return 0;
    const mvp = (m) => {
      const others = near.filter((p) => p !== m);
      const products = others.flatMap((p) => others.filter((q) => q !== p).map((q) => dot(rows[m], rows[p], rows[q])));
      return total(products) / products.length;
    };
    return total(near.map((m) => (radius ? Math.exp(-mvp(m) / radius) : 1)));
  });
  return { radius, members, values };
}

test('after every slide, the radius, neighbourhoods and values equal brute force', () => {
  const seen = { grew: 0, shrank: 0, zero: 0 };
  const whole = (min, max) => fc.integer({ min, max });
  const cases = [fc.nat(), whole(5, 14), whole(1, 4), fc.boolean(), fc.constantFrom(1, 5)];
  const property = fc.property(...cases, (seed, size, width, prune, askEvery) => {
    const random = new Random(seed, 'test');
    const window = new LdvpWindow(width + 1, size, prune);
    const rows = [];
    for (let t = 0; t < 60; t++) {
      const spread = [2, 300, 0, 20][Math.floor(t / 15)];
      const drawn = [7, ...Array.from({ length: width }, () => Math.round(spread * random.gaussian()))];
      rows.push(t && random.unit() < 0.2 ? rows[t - 1] : drawn);
      const before = window.radius;
      window.slide(rows[t]);
      const first = Math.max(0, t + 1 - size);
      const expected = bruteForce(rows.slice(first));
      expect(window.radius).toBe(expected.radius);
      seen.grew += window.radius > before;
      seen.shrank += window.radius < before;
      seen.zero += t > size && window.radius === 0;
      if (t % askEvery) continue;
      const slots = expected.members.map((_, i) => (first + i) % size);
      expect(slots.map((slot) => window.count(slot))).toEqual(expected.members.map((near) => near.length));
      expect(slots.map((slot) => window.members(slot))).toEqual(
        expected.members.map((near) => near.map((i) => slots[i])),
      );
      expect(Math.max(...slots.map((slot, i) => Math.abs(window.value(slot) - expected.values[i])))).toBeLessThan(1e-8);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(20);
});

test('the cut falls in a real step, and above a window that has none', () => {
  const smooth = Float64Array.from({ length: 200 }, (_, i) => i / 200);
  expect(smooth.filter((level) => level > outlierCut(smooth))).toHaveLength(0);
  const stepped = Float64Array.of(...smooth, 3, 3.1);
  expect([...stepped.filter((level) => level > outlierCut(stepped))]).toEqual([3, 3.1]);
});
