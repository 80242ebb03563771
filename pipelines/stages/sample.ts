/** The first pass over a table, and the roles that its sample decides. */
import { pick } from '../../algorithms/arrays';
import type { Cells } from '../../data/encoding/batch';
import type { Field, InputColumn } from '../../data/encoding/fields';
import { FieldReader, fieldsOf } from '../../data/encoding/fields';
import { mergeSamples, type Sample, Sampler, sampleCells, sampleSize, shuffledOrder } from '../../data/encoding/sample';
import { InputError } from '../../data/errors';
import type { Source } from '../../data/tables/sources';
import type { Table } from '../../data/tables/table';
import { kindOf } from '../../data/tables/types';
import { gather } from '../gather';
import type { Settings } from '../options';
import type { Stage, Task } from '../run';
import { candidatesOf, judgeTable, VERDICTS } from './columns';
import { countShards, scanShard, TABLE } from './plan';

type Seeded = Settings & { seed: number };

/** The sample of a table's features. */
export interface FeatureSample {
  columns: InputColumn[];
  fields: Field[];
  /** Each field's values. The rows are in random order, so any first few are a sample too. */
  values: Float64Array[];
  rows: number;
  /** Each column's range in the whole table. */
  ranges: number[];
}

export function requireRows({ rows }: Table): void {
  if (rows < 2)
    throw new InputError(`The input has ${rows ? 'only one row' : 'no rows'}, and fitting a model takes at least two.`);
}

/** Samples a shard's candidates. `visit` sees every row of the `others` on the same pass. */
export async function sampleShard(
  task: Task<Seeded>,
  index: number,
  others: Source[] = [],
  visit?: (batch: Cells[]) => void,
): Promise<Sample> {
  const table = await TABLE.load(task.run);
  const sources = candidatesOf(table, task.settings);
  const kinds = sources.map(({ type }) => kindOf(type));
  const sampler = new Sampler(kinds, sampleSize(kinds) / table.rows, task.settings.seed);
  await scanShard(task, index, [...sources, ...others], (rowIds, batch) => {
    sampler.add(rowIds, batch.slice(0, sources.length));
    visit?.(batch.slice(sources.length));
  });
  return sampler.finish();
}

/** Decides each column's role, and reads the sample's features. */
export async function judgeSample(
  whole: Sample,
  { run, settings }: Task<Seeded>,
  sparse?: Source,
): Promise<FeatureSample> {
  const table = await TABLE.load(run);
  const sources = candidatesOf(table, settings);
  const cells = sampleCells(
    whole,
    sources.map(({ type }) => kindOf(type)),
  );
  const verdicts = judgeTable(table, settings, cells, whole.profile, sparse);
  const columns = verdicts.flatMap(({ input }) => input ?? []);
  const placeOf = new Map(sources.map(({ name }, i) => [name, i]));
  const places = columns.map(({ name }) => placeOf.get(name) as number);
  await VERDICTS.save(
    run,
    verdicts.map(({ role, reason }) => ({ role, reason })),
  );
  const order = shuffledOrder(whole, settings.seed);
  const values = new FieldReader(columns).read(places.map((i) => cells[i])).map((own) => pick(own, order));
  const ranges = places.map((i) => whole.profile.most[i] - whole.profile.least[i]);
  return { columns, fields: fieldsOf(columns), values, rows: order.length, ranges };
}

/** The stages that profile and sample a table, decide each column's role, and hand the sample to `use`. */
export function sampleStages<S extends Seeded>(
  use: (sample: FeatureSample, task: Task<S>) => Promise<void>,
): Stage<Sample, S>[] {
  const sample: Stage<Sample, S> = { name: 'sample', map: { count: countShards, task: sampleShard } };
  return [
    sample,
    gather('encode', sample, mergeSamples, async (whole, task) => use(await judgeSample(whole, task), task)),
  ];
}
