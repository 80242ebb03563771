/** The stages that grow the trees, save the model, and tally the trees' votes on the rows that they never saw. */
import { concat, range } from '../../algorithms/arrays';
import { Grower, type GrownTree } from '../../algorithms/forest/grow';
import type { TreeGroup } from '../../algorithms/forest/predict';
import { Voter } from '../../algorithms/forest/vote';
import { creditFeatures } from '../../algorithms/reduction/view';
import { featureNames } from '../../data/encoding/binned';
import { quoted, quotedList } from '../../data/errors';
import { dropUnused, type ModelHead } from '../../data/model/classes';
import { type Emitted, emit, fetchRange, type Partition, partition } from '../balanced-reduce';
import { collect, outputs, type Run, type Stage, shared } from '../run';
import type { Findings } from '../summary';
import { LESSON, type TrainSettings } from './census';
import { EXAMPLES, OUTLINE, ROW_IDS } from './examples';
import { saveFittedModel } from './model';
import { CHOICE, GAINS, RECIPE } from './reduction';
import { VoteRecords } from './votes';

interface Grown {
  trees: Int32Array[];
  /** For each column of the group's view. */
  importance: Float64Array;
  votes: Emitted;
}

/** The model without its bulk, and what fitting it found. */
export const FITTED = shared<{ head: ModelHead; findings: Partial<Findings> }>('fitted');
/** The reducers' stored records. */
export const TALLIED = shared<Emitted[]>('tallied');
const VOTE_RANGES = shared<Partition>('vote-ranges');

/** A task's trees: enough to be worth starting, and few enough to end in minutes. */
const TREES_A_TASK = { small: 25, large: 10 };
const LARGE_CELLS = 2e6;
const RECORDS_A_REDUCER = 2e6;
const MOST_IMPORTANT = 1000;

/** Tree t is of group t mod the number of groups. A task grows some trees of one group. */
async function planTasks(run: Run<TrainSettings>): Promise<{ group: number; trees: Int32Array }[]> {
  const [{ rows, widest }, { reductions }] = await Promise.all([OUTLINE.load(run), RECIPE.load(run)]);
  const { trees } = run.job.settings;
  const size = Math.max(TREES_A_TASK[rows * widest > LARGE_CELLS ? 'large' : 'small'], Math.ceil(trees / 50));
  return reductions.flatMap((_, group) => {
    const own = range(trees).filter((tree) => tree % reductions.length === group);
    return Array.from(range(Math.ceil(own.length / size)), (i) => ({
      group,
      trees: own.subarray(i * size, (i + 1) * size),
    }));
  });
}

async function countReducers(run: Run<TrainSettings>): Promise<number> {
  const [{ rows, classes }, { reductions }, tasks] = await Promise.all([
    OUTLINE.load(run),
    RECIPE.load(run),
    planTasks(run),
  ]);
  const records = (rows * tasks.length * Math.min(4, new VoteRecords(classes).keys)) / reductions.length;
  return Math.max(2, Math.ceil(records / RECORDS_A_REDUCER));
}

function voteUnseen(grower: Grower, trees: GrownTree[], rowIds: Float64Array, everyRow: boolean): Float64Array {
  const classes = grower.examples.weights.length;
  const kind = new VoteRecords(classes);
  const voter = new Voter(
    trees.map(({ words }) => words),
    grower.isSet,
    classes,
  );
  const spare = new Float64Array(voter.block * kind.keys * kind.width);
  const parts: Float64Array[] = [];
  for (let start = 0; start < rowIds.length; start += voter.block) {
    const count = voter.load(grower.cells, start, rowIds.length);
    for (const [tree, { bag }] of trees.entries()) voter.voteUnseen(tree, bag, start);
    parts.push(kind.from(voter.votes, rowIds.subarray(start, start + count), everyRow, spare));
  }
  return concat(Float64Array, parts);
}

const growStage: Stage<Grown, TrainSettings> = {
  name: 'grow',
  map: {
    count: async (run) => (await planTasks(run)).length,
    async task({ run, settings }, index) {
      const [examples, rowIds, { reductions, style }] = await Promise.all([
        EXAMPLES.load(run),
        ROW_IDS.load(run),
        RECIPE.load(run),
      ]);
      const { group, trees } = (await planTasks(run))[index];
      // A thread keeps its last grower, which holds a copy of the matrix.
      const held = await run.once<{ group?: number; grower?: Grower }>('grower', async () => ({}));
      if (!held.grower || held.group !== group)
        held.grower = new Grower(examples, reductions[group], reductions.length > 1 ? group : -1, settings.trees);
      held.group = group;
      const { grower } = held;
      const importance = new Float64Array(grower.width);
      const grown = Array.from(trees, (tree) => grower.grow(style, settings.seed, tree, importance));
      const records = voteUnseen(grower, grown, rowIds, index === 0);
      const kind = new VoteRecords(examples.weights.length);
      const votes = await emit(run, `votes/${index}`, kind, records, await countReducers(run));
      return { trees: grown.map(({ words }) => words), importance, votes };
    },
  },
  async reduce({ run }) {
    const grown = await collect(outputs(run, growStage));
    VOTE_RANGES.save(
      run,
      partition(
        grown.map(({ votes }) => votes),
        await countReducers(run),
      ),
    );
    await saveForest(run, grown);
  },
};

function importanceByColumn(names: string[], features: Float64Array): Findings['importance'] {
  const columns = new Map<string, number>();
  let total = 0;
  features.forEach((gain, f) => {
    if (gain > 0) columns.set(names[f], (columns.get(names[f]) ?? 0) + gain);
    total += gain;
  });
  const ranked = [...columns].sort((a, b) => b[1] - a[1]).slice(0, MOST_IMPORTANT);
  return ranked.map(([column, gain]) => ({ column, share: gain / total }));
}

async function saveForest(run: Run<TrainSettings>, grown: Grown[]): Promise<void> {
  const [lesson, outline, choice, recipe, { giveaways }, { matrix }, tasks] = await Promise.all([
    LESSON.load(run),
    OUTLINE.load(run),
    CHOICE.load(run),
    RECIPE.load(run),
    GAINS.load(run),
    EXAMPLES.load(run),
    planTasks(run),
  ]);
  const importance = new Float64Array(outline.features);
  const groups = recipe.reductions.flatMap((reduction, group): TreeGroup[] => {
    const own = grown.filter((_, task) => tasks[task].group === group);
    for (const part of own) creditFeatures(reduction, part.importance, importance);
    return own.length ? [{ reduction, trees: own.flatMap(({ trees }) => trees) }] : [];
  });
  const { columns, label, classes, positive, threshold } = lesson;
  const sparse = lesson.sparse && { name: lesson.sparse.name, indices: outline.indices as Int32Array };
  const { method } = choice.summary;
  const head: ModelHead = {
    kind: 'classifier',
    method,
    columns,
    sparse,
    label: label.name,
    labelType: label.type,
    classes,
    positive,
    threshold,
  };
  await saveFittedModel(run, dropUnused({ ...head, bins: matrix.bins, groups }));
  const names = featureNames(head);
  const telling = [...new Set(giveaways.map((feature) => names[feature]))];
  const warning = `The label ${quoted(label.name)} can be told from one column alone: ${quotedList(telling)}. If that is not known before the label is, leave it out with --ignore.`;
  FITTED.save(run, {
    head,
    findings: {
      importance: importanceByColumn(names, importance),
      reduction: choice.summary,
      forest: recipe.summary,
      warnings: telling.length ? [warning] : [],
    },
  });
}

const tallyStage: Stage<Emitted, TrainSettings> = {
  name: 'tally',
  map: {
    count: countReducers,
    async task({ run }, index) {
      const kind = new VoteRecords((await OUTLINE.load(run)).classes);
      return emit(
        run,
        `tallies/${index}`,
        kind,
        await fetchRange(run, await VOTE_RANGES.load(run), kind.width, index),
        1,
      );
    },
  },
  reduce: async ({ run }) => TALLIED.save(run, await collect(outputs(run, tallyStage))),
};

export const forestStages: Stage<unknown, TrainSettings>[] = [growStage, tallyStage];
