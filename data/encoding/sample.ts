/** What one pass over a table keeps: each column's count and range, and the rows whose hash is low. */
import { concat, pick } from '../../algorithms/arrays';
import { hashUnit, keyFor } from '../../algorithms/random';
import type { Kind } from '../tables/types';
import { CellCache, type Cells } from './batch';

/** For each column, over all rows. For text, the range is that of its keys, and only tells whether it varies. */
export interface Profile {
  present: Float64Array;
  least: Float64Array;
  most: Float64Array;
}

export interface Sample {
  profile: Profile;
  rowIds: Float64Array;
  /** A column of text has each value's place among its `texts`. */
  columns: Float64Array[];
  texts: string[][];
}

const MOST_ROWS = 65_536;
const FEWEST_ROWS = 1024;
const PLACES = 1 << 20;
const MOST_CELLS = 4 << 20;

/** How many rows to expect in the sample. It depends on the columns alone, never on the machine. */
export function sampleSize(kinds: readonly Kind[]): number {
  const cells = kinds.reduce((total, kind) => total + (kind === 'text' ? 4 : 1), 0);
  return Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, Math.floor(MOST_CELLS / cells)));
}

function emptyProfile(width: number): Profile {
  const filled = (value: number): Float64Array => new Float64Array(width).fill(value);
  return { present: filled(0), least: filled(Number.POSITIVE_INFINITY), most: filled(Number.NEGATIVE_INFINITY) };
}

function profileColumn(profile: Profile, column: number, numbers: Float64Array): void {
  let least = profile.least[column];
  let most = profile.most[column];
  let missing = 0;
  for (let row = 0; row < numbers.length; row++) {
    const value = numbers[row];
    if (value >= least && value <= most) continue;
    if (value < least) least = value;
    if (value > most) most = value;
    if (Number.isNaN(value)) missing++;
  }
  profile.least[column] = least;
  profile.most[column] = most;
  profile.present[column] += numbers.length - missing;
}

/** Numbers distinct texts in the order that they come. */
class Vocabulary {
  private readonly codes = new Map<string, number>();

  get texts(): string[] {
    return [...this.codes.keys()];
  }

  readonly codeOf = (text: string): number => {
    const code = this.codes.get(text) ?? this.codes.size;
    if (code === this.codes.size) this.codes.set(text, code);
    return code;
  };
}

export class Sampler {
  private readonly profile: Profile;
  private readonly key: number;
  private readonly coders: ({ vocabulary: Vocabulary; cache: CellCache } | undefined)[];
  /** The row numbers, and then each column. They have room for more than `count` rows. */
  private stores: Float64Array[];
  private count = 0;

  /** Keeps about `share` of the rows. */
  constructor(
    kinds: readonly Kind[],
    private readonly share: number,
    seed: number,
  ) {
    const cached = sampleSize(kinds) / 16;
    this.profile = emptyProfile(kinds.length);
    this.key = keyFor(seed, 'sample');
    this.stores = new Array(kinds.length + 1).fill(new Float64Array());
    this.coders = kinds.map((kind) => {
      const vocabulary = kind === 'text' ? new Vocabulary() : undefined;
      return vocabulary && { vocabulary, cache: new CellCache(cached, vocabulary.codeOf) };
    });
  }

  add(rowIds: Float64Array, batch: Cells[]): void {
    const kept = this.choose(rowIds);
    const end = this.count + kept.length;
    if (end > this.stores[0].length) {
      const room = new Float64Array(end);
      this.stores = this.stores.map((store) => concat(Float64Array, [store, room]));
    }
    pick(rowIds, kept, this.stores[0], this.count);
    batch.forEach(({ kind, numbers, text }, column) => {
      profileColumn(this.profile, column, numbers);
      const store = pick(numbers, kept, this.stores[column + 1], this.count);
      if (!text) return;
      const added = store.subarray(this.count, end);
      this.coders[column]?.cache.map({ kind, numbers: added, text: (row) => text(kept[row]) }, added);
    });
    this.count = end;
  }

  finish(): Sample {
    const [rowIds, ...columns] = this.stores.map((store) => store.subarray(0, this.count));
    return { profile: this.profile, rowIds, columns, texts: this.coders.map((coder) => coder?.vocabulary.texts ?? []) };
  }

  private choose(rowIds: Float64Array): Int32Array {
    const { key, share } = this;
    const kept = new Int32Array(rowIds.length);
    let count = 0;
    for (let row = 0; row < rowIds.length; row++) if (hashUnit(key, rowIds[row]) < share) kept[count++] = row;
    return kept.subarray(0, count);
  }
}

/** Joins the samples of consecutive shards. */
export async function mergeSamples(samples: AsyncIterable<Sample>): Promise<Sample> {
  let profile: Profile | undefined;
  const parts: Omit<Sample, 'profile'>[] = [];
  for await (const { profile: next, ...part } of samples) {
    profile ??= emptyProfile(next.present.length);
    for (let i = 0; i < next.present.length; i++) {
      profile.present[i] += next.present[i];
      profile.least[i] = Math.min(profile.least[i], next.least[i]);
      profile.most[i] = Math.max(profile.most[i], next.most[i]);
    }
    if (part.rowIds.length || parts.length === 0) parts.push(part);
  }
  if (parts.length === 1) return { ...parts[0], profile: profile as Profile };
  const vocabularies = parts[0].texts.map(() => new Vocabulary());
  const columns = vocabularies.map(({ codeOf }, i) => {
    const recoded = parts.map(({ columns, texts }) => {
      const codes = texts[i].map(codeOf);
      return codes.length ? columns[i].map((code) => (code >= 0 ? codes[code | 0] : code)) : columns[i];
    });
    return concat(Float64Array, recoded);
  });
  const rowIds = concat(
    Float64Array,
    parts.map((part) => part.rowIds),
  );
  return { profile: profile as Profile, rowIds, columns, texts: vocabularies.map(({ texts }) => texts) };
}

export function sampleCells({ columns, texts }: Sample, kinds: readonly Kind[]): Cells[] {
  return columns.map((numbers, i) => ({
    kind: kinds[i],
    numbers,
    text: kinds[i] === 'text' ? (row) => texts[i][numbers[row]] : undefined,
  }));
}

/** The sample's rows in the order of their hashes, in which any first few are a sample too. */
export function shuffledOrder({ rowIds }: Sample, seed: number): Int32Array {
  const key = keyFor(seed, 'sample');
  // The hash and the index share a double, so that no comparison function slows the sort.
  const packed = new Float64Array(rowIds.length);
  for (let i = 0; i < packed.length; i++) packed[i] = hashUnit(key, rowIds[i]) * 0x100000000 * PLACES + i;
  return new Int32Array(packed.sort()).map((low) => low & (PLACES - 1));
}
