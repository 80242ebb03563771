/**
 * Judges a way of growing trees from a few of them, by the Brier score on a fold that they never saw. A small forest
 * errs more than a large one, so the score is corrected for the spread among its trees. Timid probabilities predict as
 * well as bold ones, so they are first stretched away from an even guess, by the factor that suits them best.
 */
import { clamp, concat, sum } from '../arrays';
import type { Grower, Style } from './grow';
import { FULL_VOTE } from './layout';
import { Voter } from './vote';

export interface Trial {
  /**
   * For each row of the fold, times its weight, as the whole forest would have them: the squared distance of its
   * probabilities from an even guess, and how far its own class's is above that guess.
   */
  squares: Float64Array;
  leads: Float64Array;
  /** The weight of those rows. */
  weight: number;
  /** The score of an even guess. */
  blind: number;
}

/** Pilot trees are numbered from here, so that the forest's own are not the ones that were chosen by. */
const FIRST_TREE = 1 << 20;
const ROWS_A_PILOT = 12_000;

export function runPilot(
  grower: Grower,
  style: Style,
  { seed, fold, forest }: { seed: number; fold: number; forest: number },
  importance: Float64Array = new Float64Array(grower.width),
): Trial {
  const { matrix, labels, folds, weights } = grower.examples;
  const classes = weights.length;
  const even = 1 / classes;
  const count = clamp(Math.round(ROWS_A_PILOT / matrix.rows), 4, 32);
  const trees = Array.from({ length: count }, (_, i) =>
    grower.grow(style, seed, FIRST_TREE * (fold + 1) + i, importance),
  );
  const words = trees.map((tree) => tree.words);
  const voter = new Voter(words, grower.isSet, classes);
  const [squares, leads]: number[][] = [[], []];
  let weight = 0;
  for (let start = 0; start < matrix.rows; start += voter.block) {
    const rows = voter.load(grower.cells, start, matrix.rows);
    const own = Array.from({ length: rows }, (_, row) => row).filter((row) => folds[start + row] === fold);
    // Over the trees: each row's summed offsets from an even guess for each class, and their summed squares.
    const offsets = new Float64Array(own.length * classes);
    const apart = new Float64Array(own.length);
    trees.forEach(({ bag }, tree) => {
      voter.voteUnseen(tree, bag, start);
      for (let i = 0; i < own.length; i++) {
        for (let label = 0, at = own[i] * classes; label < classes; label++, at++) {
          const offset = voter.votes[at] / FULL_VOTE - even;
          voter.votes[at] = 0;
          offsets[i * classes + label] += offset;
          apart[i] += offset * offset;
        }
      }
    });
    own.forEach((row, i) => {
      let joint = 0;
      for (let at = i * classes; at < (i + 1) * classes; at++) joint += offsets[at] * offsets[at];
      const limit = (joint - apart[i]) / (count * (count - 1));
      const label = labels[start + row];
      squares.push(weights[label] * (limit + (apart[i] / count - limit) / forest));
      leads.push((weights[label] * offsets[i * classes + label]) / count);
      weight += weights[label];
    });
  }
  return { squares: new Float64Array(squares), leads: new Float64Array(leads), weight, blind: 1 - even };
}

/** Each row's weighted Brier score over one candidate's folds, less that of an even guess. */
function lossesOf(folds: Trial[]): Float64Array {
  const [squares, leads] = (['squares', 'leads'] as const).map((key) =>
    concat(
      Float64Array,
      folds.map((fold) => fold[key]),
    ),
  );
  const stretch = sum(squares) > 0 ? Math.max(1, sum(leads) / sum(squares)) : 1;
  return squares.map((square, row) => stretch * (stretch * square - 2 * leads[row]));
}

/**
 * `trials` is [fold][candidate]. The first candidate stands unless another beats it by more than a standard error.
 * Returns the choice, and each candidate's Brier score.
 */
export function chooseBest(trials: readonly Trial[][]): { best: number; scores: number[] } {
  const weight = sum(trials.map(([first]) => first.weight));
  const losses = trials[0].map((_, i) => lossesOf(trials.map((fold) => fold[i])));
  const scores = losses.map((own) => Math.max(0, trials[0][0].blind + sum(own) / weight));
  const isClear = (i: number): boolean => {
    const gaps = losses[i].map((loss, row) => losses[0][row] - loss);
    const mean = sum(gaps) / gaps.length;
    return sum(gaps) > Math.sqrt(sum(gaps.map((gap) => (gap - mean) * (gap - mean))));
  };
  const best = scores.reduce((held, score, i) => (score < scores[held] && isClear(i) ? i : held), 0);
  return { best, scores };
}
