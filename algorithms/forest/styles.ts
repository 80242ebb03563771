/** The ways of growing trees that `auto` compares. */
import { type Style, triesOf } from './grow';

/** Breiman's forest. */
export const PLAIN: Style = { cut: 'best', breadth: 1, minLeaf: 1, grouping: 'none' };

/** Larger leaves suit noisy labels, more columns suit a few strong ones, and random cuts suit smooth boundaries. */
const VARIANTS: Partial<Style>[] = [
  {},
  { minLeaf: 4 },
  { minLeaf: 16 },
  { breadth: 2 },
  { breadth: 2, minLeaf: 4 },
  { cut: 'random', breadth: 2 },
];

/** On more columns than this, pilots would cost more than the forest. */
const WIDEST_TUNED = 1024;

/** The plain style first. What a user has `stated` holds in all of them. */
export function stylesFor(stated: Partial<Style>, width: number): Style[] {
  const styles = VARIANTS.slice(0, width > WIDEST_TUNED ? 1 : undefined).map((variant) => ({
    ...PLAIN,
    ...variant,
    ...stated,
  }));
  const keys = styles.map((style) => [style.cut, triesOf(style, width), style.minLeaf].join());
  return styles.filter((_, i) => keys.indexOf(keys[i]) === i);
}

const LARGE_RATIO = 6;
/** The gain that a style must show, for each doubling from the pilots' rows to the table's. */
const GAIN_A_DOUBLING = 0.02;

/**
 * The best style for a table `ratio` times the pilots' size. More rows favour deeper trees, so on a large table a small
 * gain over the plain style does not carry over.
 */
export function bestAtScale(scores: readonly number[], best: number, ratio: number): number {
  return ratio < LARGE_RATIO || scores[best] < (1 - GAIN_A_DOUBLING * Math.log2(ratio)) * scores[0] ? best : 0;
}
