/**
 * Linear relations between features: each feature's residual given the others. The covariance is that of the rows
 * with the least Mahalanobis distance, found by concentration steps (Rousseeuw and Van Driessen, 1999).
 */
import { quantile, range, sum } from '../arrays';
import { BLOCK } from '../kernels/layout';
import { Workspace } from '../kernels/workspace';
import { emptyPoints, forEachBlock, type Points, pickRows, storeBlock } from '../points';
import { Covariance } from './covariance';

export interface Relations {
  centre: Float32Array;
  /** The inverse covariance, row by row. */
  precision: Float32Array;
}

const CENTRAL_SHARE = 0.7;
const STEPS = 3;
const RIDGE = 0.05;
/** Trimming may not take a feature's variance below this share, or a common 0/1 flag would look impossible. */
const LEAST_VARIANCE = 0.25;

export class RelationScorer {
  /** The block last scored, with its missing values filled in. */
  readonly filled: Float32Array;
  private readonly kernels: Workspace['kernels'];
  private readonly out: Float32Array;
  private readonly width: number;
  private readonly work: number;
  private readonly centre: number;
  private readonly precision: number;

  constructor(private readonly relations: Relations) {
    const width = relations.centre.length;
    const space = new Workspace(4 * (3 * (width + 1) * BLOCK + width * (width + 1)));
    this.kernels = space.kernels;
    this.width = width;
    this.filled = space.allocate(Float32Array, width * BLOCK);
    this.work = space.allocate(Float32Array, (width + 1) * BLOCK).byteOffset;
    this.out = space.allocate(Float32Array, (width + 2) * BLOCK);
    this.centre = space.store(Float32Array, relations.centre);
    this.precision = space.store(Float32Array, relations.precision);
  }

  score(block: Float32Array, count: number): void {
    this.filled.set(block);
    this.kernels.fillMissing(this.filled.byteOffset, count, this.width, this.centre, this.precision, this.work);
    this.kernels.residuals(this.work, count, this.width, this.precision, this.out.byteOffset);
  }

  mahalanobis(row: number): number {
    return Math.sqrt(Math.max(0, this.out[row]));
  }

  /** The largest standardised residual, which ordinary features cannot dilute. */
  worstResidual(row: number): number {
    return Math.sqrt(this.out[BLOCK + row]);
  }

  /** How far a value is from what the rest of its row predicts, in standard errors. */
  residual(row: number, feature: number): number {
    return this.out[(2 + feature) * BLOCK + row] / Math.sqrt(this.relations.precision[feature * (this.width + 1)]);
  }
}

/** `points` with missing values filled in, and each row's Mahalanobis distance. */
export function applyRelations(relations: Relations, points: Points): { filled: Points; distances: Float64Array } {
  const scorer = new RelationScorer(relations);
  const filled = emptyPoints(points.rows, points.width);
  const distances = new Float64Array(points.rows);
  forEachBlock(points, (block, start, count) => {
    scorer.score(block, count);
    storeBlock(filled, scorer.filled, start, count);
    for (let row = 0; row < count; row++) distances[start + row] = scorer.mahalanobis(row);
  });
  return { filled, distances };
}

/** `floors` has the least variance to give each feature, which bounds the residual that its value alone can have. */
export function fitRelations(points: Points, floors: ArrayLike<number>): Relations {
  const { width } = points;
  let central = points;
  let least: ArrayLike<number> = floors;
  const covariance = new Covariance(width, points.rows);
  for (let step = 1; ; step++) {
    const { centre, variances } = covariance.measure(central);
    if (step === 1) least = variances.map((variance, f) => Math.max(LEAST_VARIANCE * Math.min(variance, 1), floors[f]));
    // Few rows for the width give a noisy covariance, so the ridge grows with their ratio.
    const ridge = (RIDGE + width / (2 * central.rows)) * Math.max(sum(variances) / width, 1e-3);
    const precision = covariance.inverse(variances.map((variance, f) => Math.max(variance, least[f]) + ridge));
    const relations = { centre, precision };
    if (step === STEPS) return relations;
    const { filled, distances } = applyRelations(relations, points);
    const limit = quantile(distances.slice(), CENTRAL_SHARE);
    central = pickRows(
      filled,
      range(points.rows).filter((row) => distances[row] <= limit),
    );
  }
}
