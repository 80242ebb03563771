/** Scores blocks of points with a fitted detector, and says which features made a row strange. */
import { ForestScorer } from '../isolation/score';
import type { IsolationForest } from '../isolation/tree';
import { BLOCK, KNEE } from '../kernels/layout';
import { type Blend, blendRow, emptySignals, type Signals, toUnit } from './blend';
import { type Folder, foldedWidth, folderFor } from './fold';
import { NeighbourScorer, type Neighbours } from './neighbours';
import { RelationScorer, type Relations } from './relations';

/** What the ensemble measures beside the forest. */
export interface Geometry {
  relations: Relations;
  neighbours: Neighbours;
}

export interface Detector {
  forest: IsolationForest;
  ensemble?: Geometry & { blend: Blend };
  /** A row is flagged when its score is above this. */
  threshold: number;
}

export interface Explanation {
  /** How much each feature adds to the row's strangeness. Only the proportions mean anything. */
  blame: Float64Array;
  /** Each feature's scaled value in the most similar ordinary rows, where that is known. */
  similar?: Float64Array;
}

/** The sum that `explain` gets for an independent feature 1.5 standard deviations out. */
const ORDINARY_SQUARE = 9;
const LARGEST_RESIDUAL = 6;

/** Computes the ensemble's signals. */
export class SignalScorer {
  readonly signals: Signals = emptySignals(BLOCK);
  private readonly relations: RelationScorer;
  private readonly neighbours: NeighbourScorer;
  private folder?: Folder;

  constructor(
    private readonly forest: Pick<ForestScorer, 'paths'>,
    geometry: Geometry,
  ) {
    this.relations = new RelationScorer(geometry.relations);
    this.neighbours = new NeighbourScorer(geometry.neighbours);
  }

  score(block: Float32Array, count: number): void {
    const { signals, relations } = this;
    this.forest.paths(block, count, signals.forest);
    this.folder ??= folderFor(block.length / BLOCK);
    relations.score(this.folder.block(block, count), count);
    this.neighbours.score(relations.filled, count, signals.distance, signals.relative);
    for (let row = 0; row < count; row++) {
      signals.forest[row] = -signals.forest[row];
      signals.residual[row] = relations.worstResidual(row);
    }
  }

  /** Blames a feature for its distance from the median, from similar rows, and from what the rest predict. */
  explain(block: Float32Array, row: number): Explanation {
    const blame = new Float64Array(block.length / BLOCK);
    const similar = blame.length > foldedWidth(blame.length) ? undefined : this.neighbours.nearest(row);
    // One far value gives every related feature a large residual, so residuals count less beside it.
    const farthest = blame.reduce((most, _, f) => Math.max(most, Math.abs(block[f * BLOCK + row]) || 0), KNEE);
    for (let f = 0; f < blame.length; f++) {
      const value = block[f * BLOCK + row];
      const gap = similar ? value - similar[f] : value;
      const residual = similar
        ? (Math.min(Math.abs(this.relations.residual(row, f)), LARGEST_RESIDUAL) * KNEE) / farthest
        : value;
      const square = value * value + 2 * gap * gap + residual * residual || 0;
      // Only what passes the ordinary counts in full, or many ordinary features would outweigh one strange one.
      blame[f] = Math.sqrt(Math.max(0, square - ORDINARY_SQUARE)) + 0.01 * Math.min(square, ORDINARY_SQUARE);
    }
    return { blame, similar };
  }
}

/** A level is a score before it is mapped to 0..1. */
export class AnomalyScorer {
  private readonly forest: ForestScorer;
  private readonly ensemble?: { blend: Blend; scorer: SignalScorer };

  constructor({ forest, ensemble }: Omit<Detector, 'threshold'>) {
    this.forest = new ForestScorer(forest);
    this.ensemble = ensemble && { blend: ensemble.blend, scorer: new SignalScorer(this.forest, ensemble) };
  }

  levels(block: Float32Array, count: number, out: Float64Array): void {
    if (this.ensemble) {
      const { blend, scorer } = this.ensemble;
      scorer.score(block, count);
      for (let row = 0; row < count; row++) out[row] = blendRow(blend, scorer.signals, row);
    } else {
      this.forest.paths(block, count, out);
      for (let row = 0; row < count; row++) out[row] = -out[row];
    }
  }

  /** For a forest alone, this is the isolation forest's 2^(−E[h] / c(ψ)). */
  toScore(level: number): number {
    return this.ensemble ? toUnit(level) : Math.exp(Math.LN2 * level);
  }

  scores(block: Float32Array, count: number, out: Float64Array): void {
    this.levels(block, count, out);
    for (let row = 0; row < count; row++) out[row] = this.toScore(out[row]);
  }

  /** Explains a row of the block last scored. */
  explain(block: Float32Array, row: number): Explanation {
    if (this.ensemble) return this.ensemble.scorer.explain(block, row);
    const blame = new Float64Array(block.length / BLOCK);
    this.forest.blame(block, row, blame);
    return { blame };
  }
}
