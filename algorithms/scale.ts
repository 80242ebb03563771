/**
 * Robust scaling. A value becomes its distance from the median in robust standard deviations, exact up to `KNEE`.
 * Past that, each doubling adds `KNEE`, so that no far value drowns the other columns and no two of them tie.
 */
import { quantile, sum } from './arrays';
import { BLOCK, KNEE } from './kernels/layout';
import { Workspace } from './kernels/workspace';

export interface Scale {
  centre: number;
  spread: number;
}

/** 90% of a Gaussian lies within this many standard deviations of its centre. */
const GAUSSIAN_90 = 1.645;
/** How many values to fit, and how many if nearly all of those are equal. */
const ENOUGH = { usual: 4096, skewed: 16_384 };

/** Fits the first few thousand finite ones of `values`. The spread is 0 when they are all equal. */
export function fitScale(values: Float64Array, enough = ENOUGH.usual): Scale {
  const finite = new Float64Array(Math.min(values.length, enough));
  let count = 0;
  for (let i = 0; i < values.length && count < enough; i++) if (Number.isFinite(values[i])) finite[count++] = values[i];
  if (count === 0) return { centre: 0, spread: 0 };
  const deviations = finite.subarray(0, count);
  const centre = quantile(deviations, 0.5);
  for (let i = 0; i < count; i++) deviations[i] = Math.min(Math.abs(deviations[i] - centre), Number.MAX_VALUE);
  const spread = quantile(deviations, 0.9) / GAUSSIAN_90;
  if (spread > 0) return { centre, spread };
  if (count === ENOUGH.usual && enough === count) return fitScale(values, ENOUGH.skewed);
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

/** How a feature is made from a value. `masked` gives every value but a missing one the first of `lookup`. */
export type Mapping = { scale: Scale } | { lookup: Float32Array; masked: boolean };

/** Fills a block of points, a feature at a time: put the raw values in `input`, then call `map`. */
export class BlockMapper {
  readonly input: Float64Array;
  readonly block: Float32Array;
  private readonly kernels: Workspace['kernels'];
  private readonly tables: number[];

  constructor(private readonly mappings: readonly Mapping[]) {
    const tableBytes = sum(mappings.map((own) => ('lookup' in own ? own.lookup.byteLength + 64 : 0)));
    const space = new Workspace(8 * BLOCK + 4 * BLOCK * mappings.length + tableBytes);
    this.input = space.allocate(Float64Array, BLOCK);
    this.block = space.allocate(Float32Array, BLOCK * mappings.length);
    this.tables = mappings.map((own) => ('lookup' in own ? space.store(Float32Array, own.lookup) : 0));
    this.kernels = space.kernels;
  }

  map(feature: number, count: number): void {
    const own = this.mappings[feature];
    const [input, out] = [this.input.byteOffset, this.block.byteOffset + 4 * BLOCK * feature];
    if ('lookup' in own)
      this.kernels.lookUp(input, count, own.masked ? 0 : -1, this.tables[feature], own.lookup.length, out);
    else
      this.kernels.scaleColumn(input, out, count, own.scale.centre, Math.min(1 / own.scale.spread, Number.MAX_VALUE));
  }
}
