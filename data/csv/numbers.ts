/** Reads numbers one at a time, in the spellings of a text file, for rows that cannot wait for the whole file. */
import { EITHER_NUMBER } from './locale';
import { formattedValue, type Locale } from './values';

const DECIMAL = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;
const INFINITE = /^[-+]?inf(?:inity)?$/i;
/** The lead in votes that settles the decimal mark. */
const SETTLED = 32;

export class NumberReader {
  /** Values so far that only a decimal point explains, less those that only a comma does. */
  private lead: number;

  constructor(private readonly stated?: Locale['decimal']) {
    this.lead = stated ? (stated === '.' ? SETTLED : -SETTLED) : 0;
  }

  /** Whether no value has yet shown if this one's comma marks decimals or thousands. */
  isUnclear(text: string): boolean {
    return this.lead === 0 && text.includes(',') && EITHER_NUMBER.test(text) && formattedValue(text, ',') !== undefined;
  }

  /** NaN for a trimmed text that is no number, or is unclear. */
  read(text: string): number {
    const plain = DECIMAL.test(text);
    if (plain && (this.lead >= SETTLED || !text.includes('.'))) return Number(text);
    if (INFINITE.test(text)) return (text[0] === '-' ? -1 : 1) * Number.POSITIVE_INFINITY;
    const byPoint = plain ? Number(text) : formattedValue(text, '.');
    const byComma = this.stated === '.' ? undefined : formattedValue(text, ',');
    if (byPoint !== undefined && byComma !== undefined)
      return this.isUnclear(text) ? Number.NaN : this.lead < 0 ? byComma : byPoint;
    if (Math.abs(this.lead) < SETTLED) this.lead += Number(byPoint !== undefined) - Number(byComma !== undefined);
    return byPoint ?? byComma ?? Number.NaN;
  }
}
