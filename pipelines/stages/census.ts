/** The first pass of `train`: the sample, and a count of every class. From them come the bins and the rows to keep. */
import { sum } from '../../algorithms/arrays';
import type { Bins } from '../../algorithms/forest/bins';
import { keptShares } from '../../algorithms/forest/examples';
import { fitBins } from '../../data/encoding/binned';
import { ClassReader, sortClasses } from '../../data/encoding/classes';
import type { InputColumn } from '../../data/encoding/fields';
import { mergeSamples, type Sample } from '../../data/encoding/sample';
import { counted, InputError, quoted, quotedList } from '../../data/errors';
import { LIMITS } from '../../data/limits';
import { decisionOf } from '../../data/model/classes';
import type { Source } from '../../data/tables/sources';
import { gather } from '../gather';
import type { SettingsOf } from '../options';
import { type Stage, shared, type Task } from '../run';
import { classColumns, classSource } from './classes';
import { labelSource, sparseSource } from './columns';
import { tooManyClasses } from './labels';
import { SCAN, TABLE } from './plan';
import { judgeSample, sampleShard } from './sample';
import { checkOutput } from './scoring';

export type TrainSettings = SettingsOf<'train'>;

interface Census {
  sample: Sample;
  classes: [name: string, rows: number][];
  /** The pairs in the sparse column. */
  pairs: number;
}

export interface Lesson {
  columns: InputColumn[];
  sparse?: { name: string };
  /** Of the columns alone: the sparse one's are fitted later. */
  bins: Bins;
  label: Source;
  classes: string[];
  positive?: string;
  threshold?: number;
  /** For each class: the share of its rows that trees draw from, and what one of those weighs. */
  shares: Float64Array;
  weights: Float64Array;
}

export const LESSON = shared<Lesson>('lesson');

/** Caps on the rows that trees draw from. A row costs its features, its votes and its sparse pairs. */
const MATRIX_CELLS = 120e6;
const MATRIX_ROWS = 6e6;
const MOST_FIELDS = 60_000;

const censusStage: Stage<Census, TrainSettings> = {
  name: 'sample',
  map: {
    ...SCAN,
    async task(task, index) {
      const table = await TABLE.load(task.run);
      const label = labelSource(table, task.settings.label) as Source;
      const sparse = sparseSource(table, task.settings);
      const codes = new Map<string, number>();
      const reader = new ClassReader([], (name) => {
        if (!codes.has(name) && codes.set(name, codes.size).size > LIMITS.classes) throw tooManyClasses(label.name);
        return codes.get(name) as number;
      });
      const counts = new Float64Array(LIMITS.classes);
      let pairs = 0;
      const sample = await sampleShard(
        task,
        index,
        [classSource(label), ...(sparse ? [sparse] : [])],
        ([labels, lists]) => {
          for (const code of reader.read(labels)) if (code >= 0) counts[code]++;
          for (const length of lists?.numbers ?? []) pairs += length || 0;
        },
      );
      return { sample, classes: [...codes].map(([name, code]) => [name, counts[code]]), pairs };
    },
  },
};

async function mergeCensuses(parts: AsyncIterable<Census>, { settings }: Task): Promise<Census> {
  const classes = new Map<string, number>();
  let pairs = 0;
  async function* samples(): AsyncGenerator<Sample> {
    for await (const part of parts) {
      for (const [name, rows] of part.classes) classes.set(name, (classes.get(name) ?? 0) + rows);
      if (classes.size > LIMITS.classes) throw tooManyClasses(settings.label as string);
      pairs += part.pairs;
      yield part.sample;
    }
  }
  const sample = await mergeSamples(samples());
  return { sample, classes: [...classes], pairs };
}

async function planLesson(census: Census, task: Task<TrainSettings>): Promise<void> {
  const { run, settings } = task;
  const table = await TABLE.load(run);
  const label = labelSource(table, settings.label) as Source;
  const rowsOf = new Map(census.classes);
  const classes = sortClasses(rowsOf.keys());
  if (classes.length < 2) {
    const has = classes.length ? `only the class ${quotedList(classes)}` : 'no value';
    throw new InputError(
      `The label ${quoted(label.name)} has ${has}, and training takes at least two classes. Add rows of another, or name another column.`,
    );
  }
  const counts = classes.map((name) => rowsOf.get(name) as number);
  const rarer = classes.length === 2 ? classes[Number(counts[1] <= counts[0])] : undefined;
  const { positive, threshold } = decisionOf({ classes, positive: rarer }, settings);
  checkOutput(table, settings, classColumns({ classes, labelType: label.type }, positive));
  const sparse = sparseSource(table, settings);
  const { columns, fields, values } = await judgeSample(census.sample, task, sparse);
  if (fields.length === 0 && census.pairs === 0)
    throw new InputError(
      'The input has no usable column to learn from: beside the label, none that could be a feature varies.',
    );
  if (fields.length > MOST_FIELDS)
    throw new InputError(
      `The input has ${counted(fields.length)} features, and the limit is ${counted(MOST_FIELDS)}. Leave some out with --ignore.`,
    );
  const rowCells = fields.length + 2 * Math.min(classes.length, 10) + (8 * census.pairs) / table.rows;
  const shares = keptShares(counts, Math.min(MATRIX_ROWS, MATRIX_CELLS / rowCells));
  const balance = (c: number): number =>
    settings.classWeight === 'balanced' ? sum(counts) / (classes.length * counts[c]) : 1;
  LESSON.save(run, {
    columns,
    sparse: sparse && { name: sparse.name },
    bins: fitBins(fields, values),
    label,
    classes,
    positive: classes[positive],
    threshold,
    shares,
    weights: shares.map((share, c) => balance(c) / share),
  });
}

export const censusStages: Stage<Census, TrainSettings>[] = [
  censusStage,
  gather('encode', censusStage, mergeCensuses, planLesson),
];
