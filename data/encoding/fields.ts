/**
 * The columns that a model reads, as fields of numbers. A number is one field. A category is one, of codes. A time is
 * its hour and its weekday, never its place in the calendar, so that next month is no stranger than this one.
 */
import { CellCache, type Cells, foldText } from './batch';
import { CYCLES } from './cycles';

export type InputColumn = { name: string } & (
  | { kind: 'number' }
  /** `values` are the commonest first. The code of any other is `values.length`. */
  | { kind: 'category'; values: string[] }
  /** `perSecond` is the unit of a time that is stored as a plain number. */
  | { kind: 'time'; perSecond: number; parts: ('hour' | 'weekday')[] }
);

export interface Field {
  column: number;
  part: 'number' | 'category' | 'hour' | 'weekday';
  /** How many codes it has, or 0 for a number. */
  levels: number;
}

export function fieldsOf(columns: readonly InputColumn[]): Field[] {
  return columns.flatMap((input, column): Field[] => {
    if (input.kind === 'time') return input.parts.map((part) => ({ column, part, levels: CYCLES[part].period }));
    return [{ column, part: input.kind, levels: input.kind === 'category' ? input.values.length + 1 : 0 }];
  });
}

const ISO_TIME = /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[ T](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?)?$/;

/** Seconds since 1970 for a time in ISO 8601 text, which is UTC unless it says otherwise. NaN for other text. */
export function parseTime(text: string): number {
  const match = ISO_TIME.exec(text);
  if (!match) return Number.NaN;
  const [, year, month, day, clock = '00:00', zone = 'Z'] = match;
  const offset = /^[-+]/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(3).replace(':', '') || '00'}` : 'Z';
  return Date.parse(`${year}-${month}-${day}T${clock}${offset}`) / 1000;
}

function cycle(seconds: Float64Array, part: 'hour' | 'weekday'): Float64Array {
  const { seconds: unit, period, shift } = CYCLES[part];
  const codes = new Float64Array(seconds.length);
  for (let row = 0; row < codes.length; row++) {
    const count = Math.floor(seconds[row] / unit) + shift;
    codes[row] = Math.abs(count) < 1e12 ? count - period * Math.floor(count / period) : Number.NaN;
  }
  return codes;
}

function cacheFor(column: InputColumn): CellCache | undefined {
  if (column.kind === 'time') return new CellCache(1024, parseTime);
  if (column.kind === 'number') return undefined;
  const codes = new Map(column.values.map((value, code) => [foldText(value), code]));
  return new CellCache(codes.size, (text) => codes.get(foldText(text)) ?? codes.size);
}

/** Reads batches of one table. */
export class FieldReader {
  private readonly caches: (CellCache | undefined)[];

  constructor(private readonly columns: readonly InputColumn[]) {
    this.caches = columns.map(cacheFor);
  }

  /** Each field's values, with NaN for a missing one. `batch` has the cells of each column. */
  read(batch: readonly Cells[]): Float64Array[] {
    return this.columns.flatMap((column, i) => {
      const cells = batch[i];
      if (column.kind === 'number') return [cells.numbers];
      let values = cells.numbers;
      if (column.kind === 'category' || cells.text) {
        values = new Float64Array(values.length);
        this.caches[i]?.map(cells, values);
      } else if (cells.kind === 'integer' || cells.kind === 'real') {
        values = values.map((value) => value / column.perSecond);
      }
      return column.kind === 'time' ? column.parts.map((part) => cycle(values, part)) : [values];
    });
  }
}

/** For each column, how many of its values are outside its vocabulary. `values` has each field's. */
export function countUnseen(columns: readonly InputColumn[], values: readonly Float64Array[]): Float64Array {
  const unseen = new Float64Array(columns.length);
  let field = 0;
  columns.forEach((column, i) => {
    const codes = values[field];
    field += column.kind === 'time' ? column.parts.length : 1;
    if (column.kind !== 'category') return;
    for (let row = 0; row < codes.length; row++) if (codes[row] === column.values.length) unseen[i]++;
  });
  return unseen;
}
