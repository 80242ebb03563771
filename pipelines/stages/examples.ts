/** The stages that make the one binned matrix that every tree draws from. */
import { concat, pick, range, sum } from '../../algorithms/arrays';
import { binsOf, joinBins } from '../../algorithms/forest/bins';
import { dealFolds, type Examples, sampleExamples } from '../../algorithms/forest/examples';
import { binSparse, commonIndices, countFeatures, type Matrix, type SparseRows } from '../../algorithms/forest/matrix';
import { hashUnit, keyFor } from '../../algorithms/random';
import { widestView } from '../../algorithms/reduction/candidates';
import { binFields, type SparseCells } from '../../data/encoding/binned';
import { ClassReader } from '../../data/encoding/classes';
import { FieldReader } from '../../data/encoding/fields';
import { InputError, quoted } from '../../data/errors';
import { gather } from '../gather';
import { collect, type Run, type Stage, shared, type Task } from '../run';
import { censusStages, LESSON, type TrainSettings } from './census';
import { classSource, featureSources } from './classes';
import { SCAN, scanShard, TABLE } from './plan';

/** Some of the kept rows. */
interface Slab {
  rowIds: Float64Array;
  labels: Uint16Array;
  /** u8[field][row] */
  dense: Uint8Array;
  pairs?: SparseRows;
}

/** What planning needs to know of the matrix. */
export interface Outline {
  rows: number;
  features: number;
  classes: number;
  /** The most features that a tree may be given. */
  widest: number;
  /** The sparse column's index behind each of the last features. */
  indices?: Int32Array;
}

export const EXAMPLES = shared<Examples>('examples');
/** The table's number for each row of the matrix. */
export const ROW_IDS = shared<Float64Array>('example-rows');
export const OUTLINE = shared<Outline>('outline');
const FEW_EXAMPLES = shared<Examples>('few-examples');

export const FEW_ROWS = 16_384;
const MOST_INDICES = 200_000;
/** An index is a feature if it is in this many rows, or in a small table in a hundredth of them. */
const FEWEST_ROWS = 4;

/** The rows that reductions are fitted on, and that pilots grow on. */
export async function fewExamples(run: Run): Promise<Examples> {
  return ((await OUTLINE.load(run)).rows > FEW_ROWS ? FEW_EXAMPLES : EXAMPLES).load(run);
}

function pickPairs(pairs: SparseRows, rows: Int32Array): SparseRows {
  if (rows.length === pairs.starts.length - 1) return pairs;
  return joinPairs(
    Array.from(rows, (row) => {
      const [start, end] = [pairs.starts[row], pairs.starts[row + 1]];
      const [indices, values] = [pairs.indices.subarray(start, end), pairs.values.subarray(start, end)];
      return { starts: Int32Array.of(0, end - start), indices, values };
    }),
  );
}

function joinPairs(parts: SparseRows[]): SparseRows {
  const starts = new Int32Array(1 + sum(parts.map((part) => part.starts.length - 1)));
  let row = 0;
  for (const part of parts) {
    const before = starts[row];
    for (let i = 1; i < part.starts.length; i++) starts[++row] = before + part.starts[i];
  }
  const [indices, values] = [parts.map((part) => part.indices), parts.map((part) => part.values)];
  return { starts, indices: concat(Int32Array, indices), values: concat(Float64Array, values) };
}

function joinSlabs(slabs: Slab[]): Slab {
  if (slabs.length === 1) return slabs[0];
  const rowIds = concat(
    Float64Array,
    slabs.map((slab) => slab.rowIds),
  );
  const dense = new Uint8Array(sum(slabs.map((slab) => slab.dense.length)));
  let at = 0;
  for (const slab of slabs) {
    const rows = slab.rowIds.length;
    for (let f = 0; f * rows < slab.dense.length; f++)
      dense.set(slab.dense.subarray(f * rows, (f + 1) * rows), f * rowIds.length + at);
    at += rows;
  }
  const pairs = slabs.flatMap((slab) => slab.pairs ?? []);
  const labels = concat(
    Uint16Array,
    slabs.map((slab) => slab.labels),
  );
  return { rowIds, labels, dense, pairs: pairs.length ? joinPairs(pairs) : undefined };
}

const binStage: Stage<Slab, TrainSettings> = {
  name: 'bin',
  map: {
    ...SCAN,
    async task(task, index) {
      const [table, lesson] = await Promise.all([TABLE.load(task.run), LESSON.load(task.run)]);
      const { columns, bins, shares } = lesson;
      const sources = [...featureSources(table, lesson), classSource(lesson.label)];
      const [fields, classes] = [new FieldReader(columns), new ClassReader(lesson.classes)];
      const key = keyFor(task.settings.seed, 'examples');
      const slabs: Slab[] = [];
      await scanShard(task, index, sources, (rowIds, batch) => {
        const labels = classes.read(batch[sources.length - 1]);
        const all = range(rowIds.length);
        let count = 0;
        for (let row = 0; row < all.length; row++)
          if (labels[row] >= 0 && hashUnit(key, rowIds[row]) < shares[labels[row]]) all[count++] = row;
        const kept = all.subarray(0, count);
        const values = fields.read(batch).map((own) => (count === all.length ? own : pick(own, kept)));
        slabs.push({
          rowIds: pick(rowIds, kept),
          labels: new Uint16Array(pick(labels, kept)),
          dense: binFields(bins, values, count),
          pairs: lesson.sparse && pickPairs((batch[columns.length] as SparseCells).sparse, kept),
        });
      });
      return joinSlabs(slabs);
    },
  },
};

async function saveExamples(
  { rowIds, labels, dense, pairs }: Slab,
  { run, settings }: Task<TrainSettings>,
): Promise<void> {
  const { bins, weights, sparse } = await LESSON.load(run);
  const rows = rowIds.length;
  const matrix: Matrix = { rows, bins, dense };
  const indices = pairs && commonIndices(pairs, Math.min(FEWEST_ROWS, rows / 100), MOST_INDICES);
  if (pairs && indices) {
    const binned = binSparse(pairs, indices);
    matrix.sparse = binned.sparse;
    matrix.bins = joinBins([...Array.from(bins.isSet, (_, f) => binsOf(bins, f)), ...binned.features]);
  }
  const features = countFeatures(matrix);
  if (features === 0)
    throw new InputError(
      `The input has no usable column to learn from: no index of ${quoted(sparse?.name ?? '')} is in ${FEWEST_ROWS} labelled rows.`,
    );
  const examples = { matrix, labels, weights, folds: dealFolds(labels, weights.length, settings.seed) };
  EXAMPLES.save(run, examples);
  ROW_IDS.save(run, rowIds);
  OUTLINE.save(run, { rows, features, classes: weights.length, widest: widestView(matrix, rows), indices });
  if (rows > FEW_ROWS) FEW_EXAMPLES.save(run, sampleExamples(examples, FEW_ROWS, settings.seed));
}

export const exampleStages: Stage<unknown, TrainSettings>[] = [
  ...censusStages,
  binStage,
  gather('matrix', binStage, async (slabs) => joinSlabs(await collect(slabs)), saveExamples),
];
