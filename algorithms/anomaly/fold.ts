/** Projects a very wide table before distances are taken: each feature is added, with a hashed sign, to one of a few. */
import { Projector, type Term } from '../projector';
import { hash32 } from '../random';

const WIDEST = 192;

export function foldedWidth(width: number): number {
  return Math.min(width, WIDEST);
}

export type Folder = Pick<Projector, 'block' | 'points'>;

/** A table that is narrow enough stays as it is. */
export function folderFor(width: number): Folder {
  if (width <= WIDEST) return { block: (block) => block, points: (points) => points };
  const size = Math.sqrt(WIDEST / width);
  const terms = Array.from({ length: width }, (_, f): Term => [f, f % WIDEST, hash32(0, f) < 0 ? -size : size]);
  return new Projector(width, WIDEST, terms);
}
