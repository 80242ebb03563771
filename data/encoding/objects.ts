/** Plain JavaScript objects as cells. A string is read as it would be in a text file. */
import { DAY_FIRST, hasUnclearDates, provenDateOrder, unclearMark, unclearOrder } from '../csv/locale';
import { NumberReader } from '../csv/numbers';
import { MISSING_TEXT, MISSING_WORDS, spellingsFor } from '../csv/values';
import { InputError, quoted } from '../errors';
import type { StatedType, TableOptions } from '../tables/options';
import type { Kind } from '../tables/types';
import type { Cells } from './batch';
import { parseTime } from './fields';

export type Row = Readonly<Record<string, unknown>>;

/** A column of kind `other` takes the kind of its first value. */
export interface ObjectColumn {
  name: string;
  kind: Kind;
  stated?: StatedType;
}

export type Spellings = Pick<TableOptions, 'decimal' | 'missing' | 'dateOrder'>;

const CLOCK = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/;
const DOTTED_CLOCK = /^([01]\d|2[0-3])\.([0-5]\d)\.([0-5]\d)$/;
const YEAR_LAST = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b/;
const LOOSE_CLOCK = /,? +(\d\d?)(:\d\d(?::[\d.]+)?) ?([ap]m)?$/i;
const EXPECTED: Partial<Record<Kind, string>> = {
  boolean: 'true or false',
  text: 'text',
  instant: 'a date or time, such as 2024-01-31 12:00:00',
  clock: 'a time of day',
};

export function isRow(value: unknown): value is Row {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** What every object inherits, such as `constructor`, is not a value. */
export function cellOf(row: Row, name: string): unknown {
  const value = row[name];
  return typeof value === 'function' || value === Object.prototype ? undefined : value;
}

/** 53 bits that stand for a text, so that no table of the texts seen has to grow. */
function keyOf(text: string): number {
  let [low, high] = [0x811c9dc5, 0x41c6ce57];
  for (let i = 0; i < text.length; i++) {
    low = Math.imul(low ^ text.charCodeAt(i), 0x9e3779b1);
    high = Math.imul(high ^ text.charCodeAt(i) ^ (low >>> 15), 0x5f356495);
  }
  return (high >>> 11) * 0x100000000 + ((low ^ (low >>> 16)) >>> 0);
}

function in24Hours(_: string, hour: string, rest: string, half?: string): string {
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  return ` ${String(hours).padStart(2, '0')}${rest}`;
}

/** Reads single values. Each reading gives NaN or null for a missing value, and undefined for one that does not fit. */
export class ValueReader {
  private readonly numbers: NumberReader;
  private readonly missingWords: Set<string>;
  private readonly missingTexts: Set<string>;
  private dateOrder: Spellings['dateOrder'];

  /** A reader that `learns` takes the order of day and month from the first date that proves it. */
  constructor(
    spellings: Spellings,
    private readonly learns = false,
  ) {
    this.dateOrder = spellings.dateOrder;
    const { missing = [] } = spellings;
    this.numbers = new NumberReader(spellings.decimal);
    this.missingWords = new Set([...MISSING_WORDS, ...missing.map((word) => word.toLowerCase())]);
    this.missingTexts = new Set(['', ...MISSING_TEXT, ...missing]);
  }

  /** The kind that most of a column's values have, or else text. It is `other` if none can be a feature. */
  guessKind(values: readonly unknown[], stated?: StatedType): Kind {
    const kinds = values.map((value) => this.kindOf(value)).filter((kind) => kind !== 'other');
    if (kinds.length === 0) return 'other';
    if (stated === 'number') return 'real';
    // A code such as 00501 makes its whole column text.
    const coded = values.some((value) => typeof value === 'string' && /^0\d+$/.test(value));
    if (stated === 'text' || coded) return 'text';
    return kinds.find((kind) => 2 * kinds.filter((other) => other === kind).length > kinds.length) ?? 'text';
  }

  text(value: unknown): string | null | undefined {
    if (typeof value === 'string') return this.missingTexts.has(value.trim()) ? null : value;
    if (value === undefined || value === null || Number.isNaN(value)) return null;
    if (value instanceof Date) return value.toJSON();
    return typeof value === 'object' ? undefined : String(value);
  }

  number(value: unknown, kind: Kind): number | undefined {
    if (value === undefined || value === null || Number.isNaN(value)) return Number.NaN;
    if (typeof value === 'string') {
      const parsed = this.parse(value.trim(), kind);
      return !Number.isNaN(parsed) || this.missingWords.has(value.trim().toLowerCase()) ? parsed : undefined;
    }
    if (kind === 'instant') return value instanceof Date ? value.getTime() / 1000 : undefined;
    if (kind === 'boolean') return typeof value === 'boolean' || value === 0 || value === 1 ? Number(value) : undefined;
    return kind !== 'clock' && (typeof value === 'number' || typeof value === 'bigint') ? Number(value) : undefined;
  }

  /** The error for a text that reads two ways as a value of this kind, if it does. */
  unclear(text: string, kind: Kind, place = ''): InputError | undefined {
    if (kind === 'real' || kind === 'integer')
      return this.numbers.isUnclear(text) ? unclearMark(place, text) : undefined;
    const open = kind === 'instant' && this.learns && !this.dateOrder && YEAR_LAST.test(text);
    return open && hasUnclearDates({ name: '', values: [text] }) ? unclearOrder(place, text) : undefined;
  }

  private parse(text: string, kind: Kind): number {
    if (kind === 'instant') return parseTime(this.yearFirst(text).replace(LOOSE_CLOCK, in24Hours));
    if (kind === 'boolean') return /^true$/i.test(text) ? 1 : /^false$/i.test(text) ? 0 : Number.NaN;
    if (kind === 'clock') {
      const [, hours, minutes, seconds = 0] = CLOCK.exec(text) ?? DOTTED_CLOCK.exec(text) ?? [];
      return 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
    }
    return this.numbers.read(text);
  }

  private yearFirst(text: string): string {
    if (this.learns && !this.dateOrder && YEAR_LAST.test(text))
      this.dateOrder =
        /^\d+\./.test(text) && DAY_FIRST.pattern.test(text) ? 'dmy' : provenDateOrder([{ name: '', values: [text] }]);
    const { dateOrder } = this;
    if (!dateOrder) return text;
    return text.replace(YEAR_LAST, (_, first, second, year) => {
      const [day, month] = dateOrder === 'dmy' ? [first, second] : [second, first];
      return `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
    });
  }

  private kindOf(value: unknown): Kind {
    if (typeof value === 'boolean') return 'boolean';
    if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isNaN(value))) return 'real';
    if (value instanceof Date) return 'instant';
    if (typeof value !== 'string' || this.missingWords.has(value.trim().toLowerCase())) return 'other';
    const text = value.trim();
    const numbers = spellingsFor({ decimal: '.', dateOrder: 'dmy' }).slice(0, 2);
    // Bare digits can be a code or a telephone number, which the file's patterns tell apart.
    const fits = /^[-+]?\d+$/.test(text)
      ? numbers.some(({ pattern }) => pattern.test(text))
      : !Number.isNaN(this.numbers.read(text)) || this.numbers.isUnclear(text);
    if (fits) return 'real';
    if (this.unclear(text, 'instant')) return 'instant';
    return (['boolean', 'instant', 'clock'] as const).find((kind) => !Number.isNaN(this.parse(text, kind))) ?? 'text';
  }
}

/** Gathers rows into a batch. The batch's arrays are used again after `take`. */
export class ObjectReader {
  count = 0;
  private readonly numbers: Float64Array[];
  private readonly texts: string[][];

  constructor(
    private readonly columns: readonly ObjectColumn[],
    private readonly values: ValueReader,
    readonly room: number,
  ) {
    this.numbers = columns.map(() => new Float64Array(room));
    this.texts = columns.map(() => []);
  }

  /** A value that does not fit refuses the whole row, unless `lenient` makes it a missing one. */
  add(row: Row, lenient = false): void {
    const { columns, numbers, count } = this;
    let untyped = false;
    for (let i = 0; i < columns.length; i++) {
      const { name, kind } = columns[i];
      const value = row[name];
      if (typeof value === 'number' && (kind === 'real' || kind === 'integer')) numbers[i][count] = value;
      else this.read(i, cellOf(row, name), lenient);
      untyped ||= kind === 'other';
    }
    if (untyped) this.typeColumns(row);
    this.count++;
  }

  take(): Cells[] {
    const { count } = this;
    this.count = 0;
    return this.columns.map(({ kind }, i) => ({
      kind,
      numbers: this.numbers[i].subarray(0, count),
      text: kind === 'text' ? (row: number): string => this.texts[i][row] : undefined,
    }));
  }

  /** Only a row that is accepted may give a column its kind. */
  private typeColumns(row: Row): void {
    this.columns.forEach((column, i) => {
      const value = column.kind === 'other' ? cellOf(row, column.name) : null;
      if (value === undefined || value === null) return;
      column.kind = this.values.guessKind([value], column.stated);
      this.read(i, value, true);
    });
  }

  private read(column: number, value: unknown, lenient: boolean): void {
    const { name, kind } = this.columns[column];
    let number: number | undefined = Number.NaN;
    if (kind === 'text') {
      const text = this.values.text(value);
      if (typeof text === 'string') this.texts[column][this.count] = text;
      if (text !== null) number = text === undefined ? text : keyOf(text);
    } else if (kind !== 'other') {
      number = this.values.number(value, kind);
    }
    this.numbers[column][this.count] = number ?? Number.NaN;
    if (number !== undefined || lenient) return;
    const shown = typeof value === 'object' ? 'a list or an object' : quoted(String(value));
    const unclear = typeof value === 'string' && this.values.unclear(value.trim(), kind, `In column ${quoted(name)}`);
    if (unclear) throw unclear;
    throw new InputError(
      `Column ${quoted(name)} has ${shown}, which is not ${EXPECTED[kind] ?? 'a number'}. Fix the value, or leave the column out with --ignore.`,
    );
  }
}
