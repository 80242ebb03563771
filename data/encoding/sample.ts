/** What one pass over a table keeps: each column's count and range, and the rows whose hash is low. */
import { concat } from '../../algorithms/arrays';
import { hashUnit, keyFor } from '../../algorithms/random';
import type { Kind } from '../tables/types';
import { type Cells, cellText, textCells } from './batch';

/** For each column, over all rows. For text, the range is that of its keys, and only tells whether it varies. */
export interface Profile {
  present: Float64Array;
  least: Float64Array;
  most: Float64Array;
}

export interface Sample {
  profile: Profile;
  rowIds: Float64Array;
  columns: (Float64Array | (string | null)[])[];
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

export class Sampler {
  private readonly profile: Profile;
  private readonly rowIds: number[] = [];
  private readonly columns: (number | string | null)[][];
  private readonly key: number;

  /** Keeps about `share` of the rows. */
  constructor(
    private readonly kinds: readonly Kind[],
    private readonly share: number,
    seed: number,
  ) {
    this.profile = emptyProfile(kinds.length);
    this.columns = kinds.map(() => []);
    this.key = keyFor(seed, 'sample');
  }

  add(rowIds: Float64Array, batch: Cells[]): void {
    const kept: number[] = [];
    for (let row = 0; row < rowIds.length; row++) if (hashUnit(this.key, rowIds[row]) < this.share) kept.push(row);
    for (const row of kept) this.rowIds.push(rowIds[row]);
    batch.forEach((cells, column) => {
      const { numbers } = cells;
      const values = this.columns[column];
      profileColumn(this.profile, column, numbers);
      if (cells.text) for (const row of kept) values.push(Number.isNaN(numbers[row]) ? null : cellText(cells, row));
      else for (const row of kept) values.push(numbers[row]);
    });
  }

  finish(): Sample {
    const columns = this.columns.map((values, i) =>
      this.kinds[i] === 'text' ? (values as string[]) : new Float64Array(values as number[]),
    );
    return { profile: this.profile, rowIds: new Float64Array(this.rowIds), columns };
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
  const columns = parts[0].columns.map((first, i) => {
    const pieces = parts.map((part) => part.columns[i]);
    return Array.isArray(first) ? (pieces as string[][]).flat() : concat(Float64Array, pieces as Float64Array[]);
  });
  return {
    profile: profile as Profile,
    rowIds: concat(
      Float64Array,
      parts.map((part) => part.rowIds),
    ),
    columns,
  };
}

export function sampleCells({ columns }: Sample, kinds: readonly Kind[]): Cells[] {
  return columns.map((values, i) => (Array.isArray(values) ? textCells(values) : { kind: kinds[i], numbers: values }));
}

/** The sample's rows in the order of their hashes, in which any first few are a sample too. */
export function shuffledOrder({ rowIds }: Sample, seed: number): Int32Array {
  const key = keyFor(seed, 'sample');
  // The hash and the index share a double, so that no comparison function slows the sort.
  const packed = rowIds.map((row, i) => hashUnit(key, row) * 0x100000000 * PLACES + i).sort();
  return new Int32Array(packed.map((value) => value % PLACES));
}
