/** The first pass over a table, and the roles that its sample decides. */
import { pick } from '../../algorithms/arrays';
import type { Cells } from '../../data/encoding/batch';
import { fitBaselines } from '../../data/encoding/drift';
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
import { BASELINES } from './model';
import { SCAN, scanShard, TABLE } from './plan';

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

function fingerprint(values: Float64Array): number {
  const first = values.slice(0, 1024);
  // Adding zero makes −0 into 0, and every NaN is given the same bits.
  for (let i = 0; i < first.length; i++) first[i] = Number.isNaN(first[i]) ? Number.MAX_VALUE : first[i] + 0;
  const words = new Int32Array(first.buffer);
  let key = 0;
  for (let i = 0; i < words.length; i++) key = Math.imul(key ^ (key >>> 15) ^ words[i], 0x2c1b3c6d);
  return key;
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
  const placeOf = new Map(sources.map(({ name }, i) => [name, i]));
  VERDICTS.save(
    run,
    verdicts.map(({ role, reason }) => ({ role, reason })),
  );
  const order = shuffledOrder(whole, settings.seed);
  const features = verdicts
    .flatMap(({ input }) => input ?? [])
    .map((column) => {
      const place = placeOf.get(column.name) as number;
      const values = new FieldReader([column]).read([cells[place]]).map((own) => pick(own, order));
      return {
        column,
        values,
        range: whole.profile.most[place] - whole.profile.least[place],
        key: fingerprint(values[0]),
      };
    })
    // By their values, so that neither the order nor the names of the columns change the model.
    .sort((a, b) => a.key - b.key);
  const columns = features.map(({ column }) => column);
  const [fields, values] = [fieldsOf(columns), features.flatMap((feature) => feature.values)];
  BASELINES.save(run, fitBaselines(fields, values));
  return { columns, fields, values, rows: order.length, ranges: features.map(({ range }) => range) };
}

/** The stages that profile and sample a table, decide each column's role, and hand the sample to `use`. */
export function sampleStages<S extends Seeded>(
  use: (sample: FeatureSample, task: Task<S>) => Promise<void>,
): Stage<Sample, S>[] {
  const sample: Stage<Sample, S> = { name: 'sample', map: { ...SCAN, task: sampleShard } };
  return [
    sample,
    gather('encode', sample, mergeSamples, async (whole, task) => use(await judgeSample(whole, task), task)),
  ];
}
