/** The stages that fit a detector on the stored sample: LSH buckets, the skeleton, the trees, and calibration. */
import { calibrate, fitGeometry } from '../../algorithms/anomaly/calibrate';
import type { Geometry } from '../../algorithms/anomaly/detector';
import { concat, orderOf, range } from '../../algorithms/arrays';
import { growTrees, SAMPLE_SIZE } from '../../algorithms/isolation/grow';
import type { Rules } from '../../algorithms/isolation/rules';
import type { IsolationTree } from '../../algorithms/isolation/tree';
import { bucketKeys, chooseWidth, project } from '../../algorithms/lsh/buckets';
import { type Points, pickRows, sliceRows } from '../../algorithms/points';
import { Encoder, type Encoding, fitEncoding, noiseOf } from '../../data/encoding/features';
import type { InputColumn } from '../../data/encoding/fields';
import { type Emitted, emit, type Partition, partition, type RecordKind, reduceRange } from '../balanced-reduce';
import type { SettingsOf } from '../options';
import { collect, outputs, type Run, type Stage, shared, type Task } from '../run';
import { labelSource } from './columns';
import { saveFittedModel } from './model';
import { TABLE } from './plan';
import type { FeatureSample } from './sample';

type Settings = SettingsOf<'detect'>;

interface Hashing {
  projections: Points;
  width: number;
}

/** For a threshold by rate: all of the sample's encoded rows, in the order of their hashes. */
const POINTS = shared<Points>('points');
const ENCODING = shared<{ columns: InputColumn[]; encoding: Encoding }>('encoding');
/** The rows to fit on. */
const HEAD = shared<Points>('head');
/** Their projections, and the width of their buckets. Without them there is no skeleton. */
const HASHING = shared<Hashing | null>('hashing');
const BUCKET_RANGES = shared<Partition>('bucket-ranges');
const SKELETON = shared<{ points: Points; weights: Float64Array }>('skeleton-rows');

const HASHED_ROWS = 16_384;
const ROWS_A_MAPPER = 4096;
const BUCKETS = 2048;
const TREES_A_TASK = 25;

/** A bucket's key, its row of lowest hash, and its count. */
const BUCKET: RecordKind = {
  width: 3,
  combine(target, into, source, from) {
    target[into + 1] = Math.min(target[into + 1], source[from + 1]);
    target[into + 2] += source[from + 2];
  },
};

export async function encodeSample(
  { columns, fields, values, rows, ranges }: FeatureSample,
  { run, settings }: Task<Settings>,
): Promise<void> {
  const encoding = fitEncoding(fields, values, ranges);
  const points = new Encoder(encoding.features, fields).points(
    values,
    settings.rate ? rows : Math.min(rows, HASHED_ROWS),
  );
  const hashed = sliceRows(points, 0, HASHED_ROWS);
  const target = Math.max(SAMPLE_SIZE, Math.min(BUCKETS, hashed.rows / 2));
  const projections = settings.method === 'iforest' ? null : project(hashed, settings.seed);
  ENCODING.save(run, { columns, encoding });
  HEAD.save(run, hashed);
  HASHING.save(run, projections && { projections, width: chooseWidth(projections, target, settings.seed) });
  if (settings.rate) POINTS.save(run, points);
}

async function countMappers(run: Run): Promise<number> {
  return Math.ceil(((await HASHING.load(run))?.projections.rows ?? 0) / ROWS_A_MAPPER);
}

async function countReducers(run: Run): Promise<number> {
  return Math.ceil((await countMappers(run)) / 2);
}

const bucketStage: Stage<Emitted, Settings> = {
  name: 'buckets',
  map: {
    light: true,
    count: countMappers,
    async task({ run, settings: { seed } }, index) {
      const { projections, width } = (await HASHING.load(run)) as Hashing;
      const start = index * ROWS_A_MAPPER;
      const keys = bucketKeys(sliceRows(projections, start, start + ROWS_A_MAPPER), width, seed);
      const records = new Float64Array(3 * keys.length);
      for (let i = 0; i < keys.length; i++) records.set([keys[i], start + i, 1], 3 * i);
      return emit(run, `bucket-records/${index}`, BUCKET, records, await countReducers(run));
    },
  },
  async reduce({ run }) {
    BUCKET_RANGES.save(run, partition(await collect(outputs(run, bucketStage)), await countReducers(run)));
  },
};

const skeletonStage: Stage<Float64Array, Settings> = {
  name: 'skeleton',
  map: {
    light: true,
    count: countReducers,
    task: async ({ run }, index) => reduceRange(run, await BUCKET_RANGES.load(run), BUCKET, index),
  },
  async reduce({ run }) {
    const points = await HEAD.load(run);
    const records = concat(Float64Array, await collect(outputs(run, skeletonStage)));
    const order = orderOf(records.filter((_, i) => i % 3 === 1));
    // With no buckets, or only one, the trees grow on the rows themselves.
    const [rows, weights] =
      order.length > 1
        ? [order.map((i) => records[3 * i + 1]), Float64Array.from(order, (i) => records[3 * i + 2])]
        : [range(points.rows), new Float64Array(points.rows).fill(1)];
    SKELETON.save(run, { points: pickRows(points, rows), weights });
  },
};

export function rulesOf({ method, split, cut }: Settings): Rules {
  return method === 'iforest'
    ? { split: split ?? 'random', cut: cut ?? 'random' }
    : { split: split ?? 'low-entropy', cut: cut ?? 'sparse' };
}

/** The first task fits the ensemble's geometry, and the others grow trees. */
const growStage: Stage<{ trees: IsolationTree[]; geometry?: Geometry }, Settings> = {
  name: 'grow',
  map: {
    light: true,
    count: async ({ job }) => 1 + Math.ceil(job.settings.trees / TREES_A_TASK),
    async task({ run, settings }, index) {
      if (index === 0) {
        const [points, { encoding }] = await Promise.all([HEAD.load(run), ENCODING.load(run)]);
        const wanted = settings.method === 'ensemble' && points.width > 0;
        return { trees: [], geometry: wanted ? fitGeometry(points, noiseOf(encoding)) : undefined };
      }
      const { points, weights } = await SKELETON.load(run);
      const first = (index - 1) * TREES_A_TASK;
      const count = Math.min(TREES_A_TASK, settings.trees - first);
      return { trees: growTrees(points, weights, { ...rulesOf(settings), seed: settings.seed, first, count }) };
    },
  },
};

const calibrateStage: Stage<unknown, Settings> = {
  name: 'calibrate',
  async reduce({ run, settings }) {
    const { method, rate } = settings;
    const [points, skeleton, { columns, encoding }, table] = await Promise.all([
      (rate ? POINTS : HEAD).load(run),
      SKELETON.load(run),
      ENCODING.load(run),
      TABLE.load(run),
    ]);
    const grown = await collect(outputs(run, growStage));
    const forest = {
      sampleSize: Math.min(SAMPLE_SIZE, skeleton.points.rows),
      trees: grown.flatMap(({ trees }) => trees),
    };
    const detector = calibrate(forest, grown[0].geometry, points, rate);
    await saveFittedModel(run, {
      kind: 'detector',
      method,
      columns,
      label: labelSource(table, settings.label)?.name,
      encoding,
      detector,
    });
  },
};

export const isolationStages: Stage<unknown, Settings>[] = [bucketStage, skeletonStage, growStage, calibrateStage];
