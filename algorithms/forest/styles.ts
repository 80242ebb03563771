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
