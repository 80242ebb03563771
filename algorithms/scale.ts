/**
 * Robust scaling. A value becomes its distance from the median in robust standard deviations, exact up to `KNEE`.
 * Past that, each doubling adds `KNEE`, so that no far value drowns the other columns and no two of them tie.
 */
import { quantile } from './arrays';
import { BLOCK, KNEE } from './kernels/layout';
import { Workspace } from './kernels/workspace';

export interface Scale {
  centre: number;
  spread: number;
}

/** 90% of a Gaussian lies within this many standard deviations of its centre. */
const GAUSSIAN_90 = 1.645;
const ENOUGH = 16_384;

/** Fits the first few thousand finite ones of `values`. The spread is 0 when they are all equal. */
export function fitScale(values: Float64Array): Scale {
  const finite = new Float64Array(Math.min(values.length, ENOUGH));
  let count = 0;
  for (let i = 0; i < values.length && count < ENOUGH; i++) if (Number.isFinite(values[i])) finite[count++] = values[i];
  if (count === 0) return { centre: 0, spread: 0 };
  const deviations = finite.subarray(0, count);
  const centre = quantile(deviations, 0.5);
  for (let i = 0; i < count; i++) deviations[i] = Math.min(Math.abs(deviations[i] - centre), Number.MAX_VALUE);
  const spread = quantile(deviations, 0.9) / GAUSSIAN_90;
  if (spread > 0) return { centre, spread };
  // Nearly every value is the median. This gives a 0/1 column its standard deviation.
  const others = deviations.filter((deviation) => deviation > 0);
  return { centre, spread: others.length ? quantile(others, 0.5) * Math.sqrt(others.length / count) : 0 };
}

/** Undoes the compression of far values. */
export function expand(scaled: number): number {
  const doublings = Math.floor(Math.abs(scaled) / KNEE);
  if (doublings === 0) return scaled;
  const power = 1 << Math.min(doublings, 30);
  return Math.sign(scaled) * KNEE * (power * (1 + Math.abs(scaled) / KNEE - doublings) - 1);
}

/** Fills a block of points, a feature at a time: put the raw values in `input`, then call `scale`. */
export class BlockScaler {
  readonly input: Float64Array;
  readonly block: Float32Array;
  private readonly kernels: Workspace['kernels'];

  constructor(width: number) {
    const space = new Workspace(8 * BLOCK + 4 * BLOCK * width);
    this.input = space.allocate(Float64Array, BLOCK);
    this.block = space.allocate(Float32Array, BLOCK * width);
    this.kernels = space.kernels;
  }

  scale(feature: number, count: number, { centre, spread }: Scale): void {
    const out = this.block.byteOffset + 4 * BLOCK * feature;
    this.kernels.scaleColumn(this.input.byteOffset, out, count, centre, Math.min(1 / spread, Number.MAX_VALUE));
  }
}
