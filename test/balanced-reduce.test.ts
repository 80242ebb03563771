import fc from 'fast-check';
import { range, sum } from '../algorithms/arrays';
import { Random } from '../algorithms/random';
import { combineRecords, emit, fetchRange, partition } from '../pipelines/balanced-reduce';
import { Run } from '../pipelines/run';
import { fresh } from './support';

const COUNT = {
  width: 2,
  combine(target, into, source, from) {
    target[into + 1] += source[from + 1];
  },
};
const records = (keys) => new Float64Array(keys.flatMap((key) => [key, 1]));

test('combining counts each key once, in order', () => {
  const property = fc.property(fc.array(fc.nat(30), { size: 'medium' }), (keys) => {
    const expected = [...new Set(keys)]
      .sort((a, b) => a - b)
      .flatMap((key) => [key, keys.filter((own) => own === key).length]);
    expect([...combineRecords(COUNT, records(keys))]).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});

test('skewed keys leave no reducer more than 1.1 times the mean', async () => {
  const run = new Run({ work: fresh() }, fresh());
  const random = new Random(0, 'test');
  const skewed = () => Array.from({ length: 20_000 }, () => Math.floor(Math.exp(20 * random.unit() * random.unit())));
  const mappers = await Promise.all([...range(10)].map((i) => emit(run, `m${i}`, COUNT, records(skewed()), 8)));
  const ranges = partition(mappers, 8);
  const loads = await Promise.all([...range(8)].map(async (i) => (await fetchRange(run, ranges, 2, i)).length / 2));
  expect(sum(loads)).toBe(sum(mappers.map((mapper) => mapper.records)));
  expect(Math.max(...loads)).toBeLessThanOrEqual((1.1 * sum(loads)) / 8);
});
