/**
 * Blends the ensemble's signals into one score. Each is put in units of its own upper spread on the sample.
 * The forest and the plain distance make a consensus. Two specialists, for local outliers and for broken relations,
 * see what those miss but are often blind, so they can only raise it.
 */
import { quantile } from '../arrays';
import type { Scale } from '../scale';

/** The signals of some rows. In each, higher is stranger. */
export interface Signals {
  forest: Float64Array;
  distance: Float64Array;
  relative: Float64Array;
  residual: Float64Array;
}

export type Blend = Record<keyof Signals | 'consensus', Scale>;

/** A specialist pulls the consensus this part of the way up to its own opinion… */
const LIFT = 0.55;
/** …and always to within this many standard deviations of it. */
const LARGEST_GAP = 2;
/** Past this level a lift grows only as a logarithm, so that the consensus orders the strangest rows. */
const CONFIDENT = 5;
/** The level that gets a score of 0.75. */
const HALFWAY = 4;
const GAUSSIAN_DECILE = 1.2816;

export function emptySignals(rows: number): Signals {
  const make = (): Float64Array => new Float64Array(rows);
  return { forest: make(), distance: make(), relative: make(), residual: make() };
}

function standardize(value: number, { centre, spread }: Scale): number {
  return (value - centre) / spread;
}

/** Where nine rows in ten are nearly alike, the next few set the spread. A few far rows cannot inflate it. */
function fitUpperScale(values: Float64Array): Scale {
  const copy = values.slice();
  const [centre, decile, tail] = [0.5, 0.9, 0.98].map((share) => quantile(copy, share));
  return { centre, spread: Math.max((decile - centre) / GAUSSIAN_DECILE, (tail - centre) / 20, 0.001) };
}

function consensus(blend: Pick<Blend, 'forest' | 'distance'>, signals: Signals, row: number): number {
  return standardize(signals.forest[row], blend.forest) + 2 * standardize(signals.distance[row], blend.distance);
}

export function fitBlend(signals: Signals): Blend {
  const parts = {
    forest: fitUpperScale(signals.forest),
    distance: fitUpperScale(signals.distance),
    relative: fitUpperScale(signals.relative),
    residual: fitUpperScale(signals.residual),
  };
  return { ...parts, consensus: fitUpperScale(signals.forest.map((_, row) => consensus(parts, signals, row))) };
}

/** A row's level: about how many standard deviations stranger it is than the median row. */
export function blendRow(blend: Blend, signals: Signals, row: number): number {
  const agreed = standardize(consensus(blend, signals, row), blend.consensus);
  const residual = standardize(signals.residual[row], blend.residual);
  const specialist = Math.max(standardize(signals.relative[row], blend.relative), residual);
  const lifted = Math.max(agreed + LIFT * (specialist - agreed), specialist - LARGEST_GAP);
  const eased = lifted > CONFIDENT ? CONFIDENT + Math.log(1 + lifted - CONFIDENT) : lifted;
  // The other signals come in steps. A trace of the residual, which does not, breaks their ties.
  return Math.max(agreed, eased) + 1e-3 * residual;
}

/** Maps a level to 0..1 slowly enough that far-out rows do not tie. The median row gets about 0.5. */
export function toUnit(level: number): number {
  return 0.5 + (0.5 * level) / (Math.abs(level) + HALFWAY);
}
