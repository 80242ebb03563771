/** Applies a classifier's model to batches of rows. */
import { lowerBound, range } from '../../algorithms/arrays';
import { binsOf, joinBins } from '../../algorithms/forest/bins';
import { Forest } from '../../algorithms/forest/predict';
import { binnerOf, type SparseCells } from '../encoding/binned';
import { findClass } from '../encoding/classes';
import { counted, InputError } from '../errors';
import type { Rows } from './anomalies';
import type { ClassifierModel } from './model';

export type ModelHead = Omit<ClassifierModel, 'groups' | 'bins'>;

export interface Predictions {
  names: readonly string[];
  /** f64[row][class]. Here and below, NaN stands in a row that got no vote. */
  probabilities: Float64Array;
  /** The number of each row's class, and its probability. */
  predicted: Float64Array;
  confidence: Float64Array;
  /** The positive class's probability, or without one the confidence. */
  scores: Float64Array;
  /** 1 where the positive class is predicted. */
  flags: Uint8Array;
}

export interface Decision {
  /** The number of the positive class, or −1. */
  positive: number;
  /** Without one, the likeliest class is predicted. */
  threshold?: number;
}

/** A model's own rule, or what the options make of it. */
export function decisionOf(
  model: Pick<ClassifierModel, 'classes' | 'positive' | 'threshold'>,
  options: { positive?: string; threshold?: number; top?: number },
): Decision {
  const { classes } = model;
  const name = options.positive === undefined ? model.positive : findClass(classes, options.positive);
  const asked = options.top !== undefined ? '--top' : options.threshold !== undefined && '--threshold';
  if (options.top !== undefined && options.threshold !== undefined)
    throw new InputError('--threshold and --top each decide what is flagged. Give only one.');
  if (name === undefined && asked) {
    throw new InputError(
      `${asked} goes by the probability of one class, and there are ${counted(classes.length)}. Name it with --positive.`,
    );
  }
  const stored = name === model.positive ? model.threshold : undefined;
  return {
    positive: name === undefined ? -1 : classes.indexOf(name),
    threshold: options.threshold ?? stored ?? (classes.length === 2 ? 0.5 : undefined),
  };
}

function usedFeatures({ groups }: ClassifierModel): Set<number> {
  return new Set(groups.flatMap(({ reduction }) => [...reduction.columns, ...(reduction.projection?.inputs ?? [])]));
}

/** Gives the function from rows to their votes, f64[row][class]. A sparse column is the last of the model's in a batch. */
export function votesOf(model: ClassifierModel): (rows: Rows) => Float64Array {
  const forest = new Forest(model.groups, model.bins, model.classes.length);
  const bin = binnerOf(model, usedFeatures(model));
  return ({ count, batch, values }) =>
    forest.votes(bin(count, values, model.sparse && (batch[model.columns.length] as SparseCells).sparse));
}

/** Turns `votes` into probabilities, in place, and decides. `isFlagged` overrides the threshold. */
export function decide(
  names: readonly string[],
  votes: Float64Array,
  { positive, threshold }: Decision,
  isFlagged?: (score: number, row: number) => boolean,
): Predictions {
  const classes = names.length;
  const rows = votes.length / classes;
  const [predicted, confidence, scores] = [0, 1, 2].map(() => new Float64Array(rows));
  const flags = new Uint8Array(rows);
  for (let row = 0, at = 0; row < rows; row++, at += classes) {
    let total = 0;
    let best = positive === 0 ? 1 : 0;
    for (let c = 0; c < classes; c++) {
      total += votes[at + c];
      if (c !== positive && votes[at + c] > votes[at + best]) best = c;
    }
    for (let c = 0; c < classes; c++) votes[at + c] /= total;
    scores[row] = votes[at + (positive < 0 ? best : positive)] || 0;
    if (positive >= 0 && (isFlagged?.(scores[row], row) ?? scores[row] > (threshold ?? votes[at + best]))) {
      flags[row] = 1;
      best = positive;
    }
    predicted[row] = total || flags[row] ? best : Number.NaN;
    confidence[row] = votes[at + best];
  }
  return { names, probabilities: votes, predicted, confidence, scores, flags };
}

/** The same model without the sparse indices that no reduction takes. */
export function dropUnused(model: ClassifierModel): ClassifierModel {
  const { sparse, bins, groups } = model;
  if (!sparse) return model;
  const dense = bins.isSet.length - sparse.indices.length;
  const used = usedFeatures(model);
  const kept = range(bins.isSet.length).filter((feature) => feature < dense || used.has(feature));
  const renumber = (features: Int32Array): Int32Array => features.map((feature) => lowerBound(kept, feature));
  return {
    ...model,
    sparse: { name: sparse.name, indices: kept.slice(dense).map((feature) => sparse.indices[feature - dense]) },
    bins: joinBins(Array.from(kept, (feature) => binsOf(bins, feature))),
    groups: groups.map(({ reduction: { columns, firstGroup, projection }, trees }) => ({
      reduction: {
        columns: renumber(columns),
        firstGroup,
        projection: projection && { ...projection, inputs: renumber(projection.inputs) },
      },
      trees,
    })),
  };
}
