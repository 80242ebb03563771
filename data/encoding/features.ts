/**
 * The features that the anomaly methods see. A number is scaled. A code gives its rarity, and also where it stands
 * among the others, so that a common value in the wrong company can be seen.
 */
import { orderOf, sum } from '../../algorithms/arrays';
import { BLOCK } from '../../algorithms/kernels/layout';
import { emptyPoints, type Points, storeBlock } from '../../algorithms/points';
import { BlockMapper, fitScale, type Scale } from '../../algorithms/scale';
import type { Field } from './fields';

export type Feature = { field: number } & (
  | { scale: Scale }
  /** A value for each code, then one for a missing value. Every number has code 0. */
  | { lookup: Float32Array; rarity: boolean }
);

export interface Encoding {
  features: Feature[];
  /** Each field's median, or its commonest code: −1 if that is to be missing. */
  typical: Float64Array;
}

/** A value that this share of the rows have is not rare at all, and a category so common gets a feature of its own. */
const COMMON_SHARE = 0.02;
const MOST_COMMON = 8;
/** Two different common categories are twice this far apart, in scaled units. */
const CATEGORY_STEP = 0.75;
const CYCLE_RADIUS = 0.5;
/** Puts a value that one row in a thousand has a little over four standard deviations out. */
const RARITY_SCALE = 2.5;

function countCodes(values: Float64Array, levels: number): Float64Array {
  const counts = new Float64Array(Math.max(1, levels) + 1);
  for (let row = 0; row < values.length; row++)
    counts[Number.isNaN(values[row]) ? counts.length - 1 : levels && values[row]]++;
  return counts;
}

/**
 * Rarity comes from the share of rows whose value is about as rare, or rarer, so among many small categories none is
 * rare. The rows of code `other` each have a value of their own.
 */
function rarities(counts: Float64Array, other: number): Float32Array {
  const rows = sum(counts);
  const sizes = counts.map((count, code) => (code === other ? 1 : Math.max(1, count)));
  const order = orderOf(sizes);
  const lookup = new Float32Array(counts.length);
  for (let i = 0, next = 0, rarer = 0; i < order.length; i++) {
    for (; next < order.length && sizes[order[next]] <= 2 * sizes[order[i]]; next++) rarer += counts[order[next]];
    lookup[order[i]] = RARITY_SCALE * Math.sqrt(Math.max(0, Math.log(COMMON_SHARE / (Math.max(0.5, rarer) / rows))));
  }
  return lookup;
}

function placeLookups({ part, levels }: Field, counts: Float64Array): Float32Array[] {
  const lookup = (value: (code: number) => number): Float32Array =>
    new Float32Array(counts.length).map((_, code) => (code < levels ? value(code) : 0));
  if (part === 'category') {
    const common = Array.from(counts.subarray(0, Math.min(MOST_COMMON, levels - 1)).keys()).filter(
      (code) => counts[code] >= COMMON_SHARE * sum(counts),
    );
    return common.slice(levels <= 3 ? 1 : 0).map((own) => lookup((code) => (code === own ? CATEGORY_STEP : 0)));
  }
  // Rounded, since Node versions differ in the last bit of a sine.
  const waves = part === 'number' ? [] : [Math.sin, Math.cos];
  return waves.map((wave) =>
    lookup((code) => (CYCLE_RADIUS * Math.round(256 * wave((2 * Math.PI * code) / levels))) / 256),
  );
}

/**
 * `values` has each field's sample. `ranges` has each column's range in the whole table, which scales a number that
 * is constant in the sample.
 */
export function fitEncoding(
  fields: readonly Field[],
  values: readonly Float64Array[],
  ranges: ArrayLike<number>,
): Encoding {
  const features: Feature[] = [];
  const typical = new Float64Array(fields.length);
  fields.forEach((spec, field) => {
    const counts = countCodes(values[field], spec.levels);
    const other = spec.part === 'category' ? spec.levels - 1 : -1;
    const commonest = counts.reduce(
      (best, count, code) => (code !== other && count > counts[best] ? code : best),
      counts.length - 1,
    );
    typical[field] = commonest === counts.length - 1 ? -1 : commonest;
    if (spec.part === 'number') {
      const { centre, spread } = fitScale(values[field]);
      const fallback = ranges[spec.column] / Math.sqrt(values[field].length);
      features.push({
        field,
        scale: { centre, spread: spread || (fallback > 0 && fallback < Number.MAX_VALUE ? fallback : 1) },
      });
      typical[field] = centre;
    }
    const lookup = rarities(counts, other);
    // A part of a time, or a number, that was never missing is simply filled in if it is missing later.
    if (spec.part !== 'category' && counts.at(-1) === 0) lookup[lookup.length - 1] = 0;
    if (lookup.some((rarity) => rarity > 0)) features.push({ field, lookup, rarity: true });
    features.push(...placeLookups(spec, counts).map((lookup) => ({ field, lookup, rarity: false })));
  });
  return { features, typical };
}

/** The least variance of each feature: a rarity already says how strange it is, and a common code is not strange. */
export function noiseOf({ features }: Encoding): number[] {
  return features.map((feature) => ('scale' in feature ? 0 : feature.rarity ? 1 : (CATEGORY_STEP * CATEGORY_STEP) / 4));
}

export class Encoder {
  private readonly mapper: BlockMapper;

  constructor(
    private readonly features: readonly Feature[],
    fields: readonly Field[],
  ) {
    this.mapper = new BlockMapper(
      features.map((own) => ('scale' in own ? own : { lookup: own.lookup, masked: !fields[own.field].levels })),
    );
  }

  /** Encodes `count` rows from `start`. The block is overwritten by the next call. */
  block(values: readonly Float64Array[], start: number, count: number): Float32Array {
    const { mapper, features } = this;
    for (let f = 0, loaded = -1; f < features.length; f++) {
      const { field } = features[f];
      if (field !== loaded) mapper.input.set(values[field].subarray(start, start + count));
      loaded = field;
      mapper.map(f, count);
    }
    return mapper.block;
  }

  points(values: readonly Float64Array[], rows: number): Points {
    const points = emptyPoints(rows, this.features.length);
    for (let start = 0; start < rows; start += BLOCK) {
      const count = Math.min(BLOCK, rows - start);
      storeBlock(points, this.block(values, start, count), start, count);
    }
    return points;
  }
}
