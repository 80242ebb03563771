/** A label's values as classes. */
import { InputError, quoted, quotedList } from '../errors';
import { CellCache, type Cells } from './batch';

/** Reads a label's cells as the numbers of their classes: NaN for no label, and one past the last for an unknown one. */
export class ClassReader {
  private readonly cache: CellCache;

  /** `learn` gives the number of a class that is not in `names`. */
  constructor(names: readonly string[], learn: (name: string) => number = () => names.length) {
    const codes = new Map(names.map((name, code) => [name, code]));
    this.cache = new CellCache(256, (name) => (name === '' ? Number.NaN : (codes.get(name) ?? learn(name))));
  }

  read(cells: Cells): Float64Array {
    const codes = new Float64Array(cells.numbers.length);
    this.cache.map(cells, codes);
    return codes;
  }
}

/** Numbers by value, and anything else by its characters. */
export function sortClasses(names: Iterable<string>): string[] {
  const sorted = [...names].sort();
  return sorted.some((name) => Number.isNaN(Number(name))) ? sorted : sorted.sort((a, b) => Number(a) - Number(b) || 0);
}

/** The class that `--positive` names: as it is spelled, or else as the same number or in another case. */
export function findClass(classes: readonly string[], name: string): string {
  const found =
    classes.find((own) => own === name) ??
    classes.find((own) => Number(own) === Number(name) || own.toLowerCase() === name.trim().toLowerCase());
  if (found !== undefined) return found;
  throw new InputError(`--positive is ${quoted(name)}, but the classes are ${quotedList(classes)}. Name one of them.`);
}
