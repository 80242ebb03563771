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
/** Pilot scores of like styles differ by a few hundredths by chance alone. */
const NEARLY_BEST = 1.05;

/**
 * The style for a table `ratio` times the pilots' size, if it is large and its labels are noisy. That shows in larger
 * leaves doing nearly as well as the best. They then grow with the table, which makes the forest smaller and faster.
 */
export function scaleUp(styles: readonly Style[], scores: readonly number[], ratio: number): Style | undefined {
  const bar = NEARLY_BEST * Math.min(...scores);
  const good = styles.filter(({ minLeaf }, i) => minLeaf > 1 && scores[i] <= bar);
  const [style] = good.sort((a, b) => a.breadth - b.breadth || a.minLeaf - b.minLeaf);
  return style && ratio >= LARGE_RATIO
    ? { ...style, minLeaf: Math.round(style.minLeaf * Math.sqrt(ratio)) }
    : undefined;
}
