/**
 * Judges a way of growing trees from a few of them, by the Brier score on a fold that they never saw. A small forest
 * errs more than a large one, so the score is corrected for the spread among its trees.
 */
import { clamp, sum } from '../arrays';
import type { Grower, Style } from './grow';
import { FULL_VOTE } from './layout';
import { Voter } from './vote';

export interface Trial {
  /** For each row of the fold, its weighted squared error, as the whole forest would have it. */
  losses: Float64Array;
  /** The weight of those rows. */
  weight: number;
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
  const count = clamp(Math.round(ROWS_A_PILOT / matrix.rows), 4, 32);
  const trees = Array.from({ length: count }, (_, i) =>
    grower.grow(style, seed, FIRST_TREE * (fold + 1) + i, importance),
  );
  const words = trees.map((tree) => tree.words);
  const voter = new Voter(words, grower.isSet, classes);
  const losses: number[] = [];
  let weight = 0;
  for (let start = 0; start < matrix.rows; start += voter.block) {
    const rows = voter.load(grower.cells, start, matrix.rows);
    const own = Array.from({ length: rows }, (_, row) => row).filter((row) => folds[start + row] === fold);
    // Over the trees: each row's summed errors for each class, and its summed squared errors.
    const errors = new Float64Array(own.length * classes);
    const squares = new Float64Array(own.length);
    trees.forEach(({ bag }, tree) => {
      voter.voteUnseen(tree, bag, start);
      for (let i = 0; i < own.length; i++) {
        for (let label = 0, at = own[i] * classes; label < classes; label++, at++) {
          const error = voter.votes[at] / FULL_VOTE - Number(label === labels[start + own[i]]);
          voter.votes[at] = 0;
          errors[i * classes + label] += error;
          squares[i] += error * error;
        }
      }
    });
    own.forEach((row, i) => {
      let joint = 0;
      for (let at = i * classes; at < (i + 1) * classes; at++) joint += errors[at] * errors[at];
      const limit = (joint - squares[i]) / (count * (count - 1));
      losses.push(weights[labels[start + row]] * (limit + (squares[i] / count - limit) / forest));
      weight += weights[labels[start + row]];
    });
  }
  return { losses: new Float64Array(losses), weight };
}

/**
 * `trials` is [fold][candidate]. The first candidate stands unless another beats it by more than a standard error.
 * Returns the choice, and each candidate's Brier score.
 */
export function chooseBest(trials: readonly Trial[][]): { best: number; scores: number[] } {
  const weight = sum(trials.map(([first]) => first.weight));
  const scores = trials[0].map((_, i) => sum(trials.map((fold) => sum(fold[i].losses))) / weight);
  const isClear = (i: number): boolean => {
    const gaps = trials.flatMap((fold) => Array.from(fold[i].losses, (loss, row) => fold[0].losses[row] - loss));
    const mean = sum(gaps) / gaps.length;
    return sum(gaps) > Math.sqrt(sum(gaps.map((gap) => (gap - mean) * (gap - mean))));
  };
  const best = scores.reduce((held, score, i) => (score < scores[held] && isClear(i) ? i : held), 0);
  return { best, scores };
}
