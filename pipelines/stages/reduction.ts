/** The stages that decide what the trees see and how they grow: information gain, the reductions, and the pilots. */
import { clamp, concat, range } from '../../algorithms/arrays';
import { FOLDS } from '../../algorithms/forest/examples';
import { Grower, type Style, triesOf } from '../../algorithms/forest/grow';
import { chooseBest, runPilot, type Trial } from '../../algorithms/forest/pilot';
import { bestAtScale, PLAIN, stylesFor } from '../../algorithms/forest/styles';
import { type Candidate, fitNamed, keeping, NARROW, tryReductions } from '../../algorithms/reduction/candidates';
import { countGains, type Gains } from '../../algorithms/reduction/gain';
import { groupColumns } from '../../algorithms/reduction/group';
import { countExtracted, type Reduction } from '../../algorithms/reduction/view';
import { counted } from '../../data/errors';
import { collect, countTasks, outputs, type Run, type Stage, shared } from '../run';
import type { ForestSummary, ReductionSummary, TreeRules } from '../summary';
import type { TrainSettings } from './census';
import { EXAMPLES, FEW_ROWS, fewExamples, OUTLINE } from './examples';
import { countShards } from './plan';

interface Choice {
  /** One for each fold if they were fitted on labels, or else one for all. */
  reductions: Reduction[];
  summary: ReductionSummary;
}

export const GAINS = shared<Gains>('gains');
export const CHOICE = shared<Choice>('choice');
export const RECIPE = shared<{ reductions: Reduction[]; style: Style; summary: ForestSummary }>('recipe');

const CELLS_A_TASK = 16e6;

/** Each task counts all the rows of some features, so its output is small however many rows and classes there are. */
const gainStage: Stage<Gains, TrainSettings> = {
  name: 'gain',
  map: {
    async count(run) {
      const { rows, features, widest } = await OUTLINE.load(run);
      return clamp(Math.ceil((rows * widest) / CELLS_A_TASK), Math.min(2, await countShards(run), features), features);
    },
    async task({ run }, index) {
      const [{ features }, tasks] = await Promise.all([OUTLINE.load(run), countTasks(run, gainStage)]);
      const [start, end] = [index, index + 1].map((i) => Math.floor((i * features) / tasks));
      return countGains(await EXAMPLES.load(run), start, end);
    },
  },
  async reduce({ run }) {
    const parts = await collect(outputs(run, gainStage));
    const evidence = concat(
      Float32Array,
      parts.map((part) => part.evidence),
    );
    GAINS.save(run, { evidence, giveaways: parts.flatMap((part) => part.giveaways) });
  },
};

function statedStyle({ cut, minLeaf, maxDepth, splitFeatures }: TrainSettings): Partial<Style> {
  return Object.fromEntries(Object.entries({ cut, minLeaf, maxDepth, splitFeatures }).filter(([, value]) => value));
}

function asksGroups({ grouping = 'none' }: TrainSettings): boolean {
  return grouping !== 'none';
}

async function compares(run: Run<TrainSettings>): Promise<boolean> {
  return run.job.settings.reduction === 'auto' && (await OUTLINE.load(run)).features > NARROW;
}

function sizesOf(reduction: Reduction): { selected: number; extracted: number } {
  return { selected: reduction.columns.length, extracted: countExtracted(reduction) };
}

function reasonFor(asked: string, scores: number[], best: number): string {
  if (asked !== 'auto') return '--reduction asks for it';
  if (scores.length === 0) return `a table of up to ${NARROW} features keeps them all`;
  const [own, first] = [scores[best], scores[0]].map((score) => score.toPrecision(3));
  return best === 0
    ? `none of ${counted(scores.length - 1)} smaller sets of features did clearly better on held-out rows`
    : `its held-out Brier score is ${own}, against ${first} for the widest set of features`;
}

/** A task fits each candidate without one fold, and judges it on that fold. */
const reduceStage: Stage<(Candidate & { trial?: Trial })[], TrainSettings> = {
  name: 'reduce',
  map: {
    async count(run) {
      const { settings } = run.job;
      const isNamed = settings.reduction === 'select' || settings.reduction === 'extract';
      return isNamed || asksGroups(settings) || (await compares(run)) ? FOLDS : 0;
    },
    async task({ run, settings }, fold) {
      const [examples, { evidence }, { widest }] = await Promise.all([
        fewExamples(run),
        GAINS.load(run),
        OUTLINE.load(run),
      ]);
      const job = { examples, evidence, fold, seed: settings.seed, forest: settings.trees };
      if (await compares(run)) return tryReductions(job, { ...PLAIN, ...statedStyle(settings) }, widest);
      return [fitNamed(job, settings.reduction === 'auto' ? 'none' : settings.reduction, widest)];
    },
  },
  async reduce({ run, settings }) {
    const { features, widest } = await OUTLINE.load(run);
    const folds = await collect(outputs(run, reduceStage));
    const trials = folds.map((candidates) => candidates.flatMap(({ trial }) => trial ?? []));
    const { best, scores } = (await compares(run)) ? chooseBest(trials) : { best: 0, scores: [] };
    const method = folds[0]?.[best].method ?? 'none';
    const isBlind = method === 'none' && !asksGroups(settings);
    const reductions = isBlind ? [keeping(range(widest))] : folds.map((candidates) => candidates[best].reduction);
    const candidates = scores.map((brier, i) => ({
      method: folds[0][i].method,
      ...sizesOf(folds[0][i].reduction),
      brier,
    }));
    const asked = settings.reduction;
    const reason = reasonFor(asked, scores, best);
    const groups = Math.min(reductions.length, settings.trees);
    CHOICE.save(run, {
      reductions,
      summary: { asked, method, reason, features, ...sizesOf(reductions[0]), groups, candidates },
    });
  },
};

/** Only `auto` has more than one. */
async function candidateStyles(run: Run<TrainSettings>): Promise<Style[]> {
  const { settings } = run.job;
  const { reductions, summary } = await CHOICE.load(run);
  const grouping = settings.grouping ?? (reductions.length > 1 ? 'split' : 'none');
  const styles = stylesFor({ ...statedStyle(settings), grouping }, summary.selected + summary.extracted);
  return settings.reduction === 'auto' ? styles : styles.slice(0, 1);
}

/** A task groups the columns of one fold's reduction, and tries each style on that fold. */
const groupStage: Stage<{ reduction: Reduction; trials: Trial[] }, TrainSettings> = {
  name: 'group',
  map: {
    async count(run) {
      const styles = await candidateStyles(run);
      return styles.length > 1 || styles[0].grouping !== 'none' ? FOLDS : 0;
    },
    async task({ run, settings: { seed, trees } }, fold) {
      const [examples, { reductions }, styles] = await Promise.all([
        fewExamples(run),
        CHOICE.load(run),
        candidateStyles(run),
      ]);
      const own = reductions[fold % reductions.length];
      const reduction = styles[0].grouping === 'none' ? own : groupColumns(examples, own, fold);
      if (styles.length === 1) return { reduction, trials: [] };
      const grower = new Grower(examples, reduction, fold, trees);
      return { reduction, trials: styles.map((style) => runPilot(grower, style, { seed, fold, forest: trees })) };
    },
  },
  async reduce({ run, settings }) {
    const [choice, styles, { rows }] = await Promise.all([CHOICE.load(run), candidateStyles(run), OUTLINE.load(run)]);
    const folds = await collect(outputs(run, groupStage));
    const { best, scores } =
      styles.length > 1 ? chooseBest(folds.map(({ trials }) => trials)) : { best: 0, scores: [] };
    const rulesOf = (style: Style): TreeRules => {
      const { cut, minLeaf, grouping } = style;
      return {
        cut,
        splitFeatures: triesOf(style, choice.summary.selected + choice.summary.extracted),
        minLeaf,
        grouping,
      };
    };
    const candidates = scores.map((brier, i) => ({ ...rulesOf(styles[i]), brier }));
    const style = styles[bestAtScale(scores, best, rows / FEW_ROWS)];
    RECIPE.save(run, {
      reductions: choice.reductions.map((reduction, fold) => folds[fold]?.reduction ?? reduction),
      style,
      summary: { trees: settings.trees, rows, ...rulesOf(style), candidates },
    });
  },
};

export const reductionStages: Stage<unknown, TrainSettings>[] = [gainStage, reduceStage, groupStage];
