/** Rows as the encoders see them, whether they come from DuckDB, from a stored sample or from objects. */
import type { Kind } from '../tables/types';

/** One column of a batch. */
export interface Cells {
  kind: Kind;
  /**
   * A number for each row, NaN where it is missing. A time is in seconds, and a boolean is 0 or 1. For text it is a
   * key: the same for the same text, in every batch of the column.
   */
  numbers: Float64Array;
  /** For text only. */
  text?(row: number): string;
}

/** Two texts that agree in this many characters count as one category. */
const LONGEST_CATEGORY = 128;

export function categoryText(text: string): string {
  return text.trim().slice(0, LONGEST_CATEGORY).toWellFormed().normalize();
}

/** Spellings of a category that differ only in case, or in the width of their letters, are one category. */
export function foldText(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}

/** A cell that is not missing, as the name of a category or a class. */
export function cellText({ kind, numbers, text }: Cells, row: number): string {
  if (text) return categoryText(text(row));
  if (kind === 'instant')
    return (
      new Date(numbers[row] * 1000)
        .toJSON()
        ?.replace('T', ' ')
        .replace(/( 00:00:00)?\.000Z|Z/, '') ?? ''
    );
  if (kind === 'clock') return new Date(numbers[row] * 1000).toJSON().slice(11, 19);
  return kind === 'boolean' ? String(numbers[row] === 1) : String(numbers[row]);
}

/** Cells for texts in memory. `keys` gives a text the same key in every batch that shares it. */
export function textCells(texts: readonly (string | null)[], keys: Map<string, number> = new Map()): Cells {
  const numbers = new Float64Array(texts.length);
  texts.forEach((text, row) => {
    if (text !== null && !keys.has(text)) keys.set(text, keys.size);
    numbers[row] = text === null ? Number.NaN : (keys.get(text) as number);
  });
  return { kind: 'text', numbers, text: (row) => texts[row] as string };
}

/** How many other slots a key may have before it takes one over. */
const PROBES = 3;

/** Remembers what was computed from recent cells, by their keys, so that few of them have to become strings. */
export class CellCache {
  private readonly keys: Float64Array;
  private readonly values: Float64Array;

  constructor(
    distinct: number,
    private readonly compute: (text: string) => number,
  ) {
    const size = 1 << (34 - Math.clz32(Math.max(63, distinct)));
    this.keys = new Float64Array(size).fill(Number.NaN);
    this.values = new Float64Array(size);
  }

  map(cells: Cells, out: Float64Array): void {
    const { keys, values } = this;
    const { numbers } = cells;
    const mask = keys.length - 1;
    for (let row = 0; row < numbers.length; row++) {
      const key = numbers[row];
      if (Number.isNaN(key)) {
        out[row] = key;
        continue;
      }
      let slot = key & mask;
      for (let tries = PROBES; keys[slot] !== key && !Number.isNaN(keys[slot]) && tries > 0; tries--)
        slot = (slot + 1) & mask;
      if (keys[slot] !== key) {
        values[slot] = this.compute(cellText(cells, row));
        keys[slot] = key;
      }
      out[row] = values[slot];
    }
  }
}
