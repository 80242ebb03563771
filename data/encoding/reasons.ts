/** Puts a detector's explanation of a row in the table's own columns and values. */
import type { Explanation } from '../../algorithms/anomaly/detector';
import { sum } from '../../algorithms/arrays';
import { expand } from '../../algorithms/scale';
import { type Cells, cellText } from './batch';
import type { Encoding } from './features';
import type { Field, InputColumn } from './fields';

export interface Reason {
  column: string;
  /** The column's part, from 0 to 1, in making the row strange. */
  share: number;
  value: string;
  typical: string;
}

const MOST_REASONS = 3;
const LEAST_SHARE = 0.1;
/** Within this many standard deviations a value is ordinary on its own, and strange only for its row. */
const ORDINARY = 2;
const MISSING = 'missing';
const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** A number that is exactly a 32-bit float is shown with a float's digits. */
function numberText(value: number): string {
  if (Number.isInteger(value) || Math.fround(value) !== value) return String(value);
  return String(
    [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits))).find((short) => Math.fround(short) === value),
  );
}

/** With no more digits than matter beside the column's spread. */
function roundedText(value: number, spread: number): string {
  const digits = Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(spread)) + 3;
  return digits < 1 ? '0' : String(Number(value.toPrecision(Math.min(17, digits))));
}

export class Reasoner {
  constructor(
    private readonly columns: readonly InputColumn[],
    private readonly fields: readonly Field[],
    private readonly encoding: Encoding,
  ) {}

  reasons(
    { blame, similar }: Explanation,
    batch: readonly Cells[],
    values: readonly Float64Array[],
    row: number,
  ): Reason[] {
    const { columns, fields, encoding } = this;
    const byColumn = new Float64Array(columns.length);
    const mainFeature = new Int32Array(columns.length).fill(-1);
    encoding.features.forEach(({ field }, feature) => {
      const { column } = fields[field];
      byColumn[column] = Math.max(byColumn[column], blame[feature]);
      if (mainFeature[column] < 0 || blame[feature] > blame[mainFeature[column]]) mainFeature[column] = feature;
    });
    const total = sum(byColumn);
    const reasons: Reason[] = [];
    while (reasons.length < MOST_REASONS) {
      const column = byColumn.reduce((best, value, i) => (value > byColumn[best] ? i : best), 0);
      const share = byColumn[column] / total;
      if (!(share > (reasons.length ? LEAST_SHARE : 0))) break;
      byColumn[column] = 0;
      const feature = mainFeature[column];
      const value = values[encoding.features[feature].field][row];
      reasons.push({
        column: columns[column].name,
        share: Math.round(1000 * share) / 1000,
        value: this.valueText(feature, batch[column], value, row),
        typical: this.typicalText(feature, value, similar),
      });
    }
    return reasons;
  }

  private valueText(feature: number, cells: Cells, value: number, row: number): string {
    const { part } = this.fields[this.encoding.features[feature].field];
    if (Number.isNaN(cells.numbers[row])) return MISSING;
    if (part === 'number') return numberText(value);
    const text = cellText(cells, row);
    if (part === 'hour' && /^\d{4}-\d\d-\d\d$/.test(text)) return `${text} 00:00:00`;
    return part === 'weekday' && value >= 0 ? `${WEEKDAYS[value]} ${text}` : text;
  }

  private typicalText(index: number, value: number, similar?: Float64Array): string {
    const feature = this.encoding.features[index];
    const { part, column } = this.fields[feature.field];
    const input = this.columns[column];
    const typical = this.encoding.typical[feature.field];
    if ('scale' in feature) {
      const { centre, spread } = feature.scale;
      const inContext = similar && Math.abs(value - centre) < ORDINARY * spread;
      return inContext
        ? roundedText(centre + spread * expand(similar[index]), 10 * spread)
        : roundedText(centre, spread);
    }
    if (part === 'number') return numberText(typical);
    const code =
      similar && !feature.rarity && input.kind === 'category' ? this.similarCode(feature.field, similar) : typical;
    if (code < 0) return input.kind === 'category' && input.values.length === 0 ? 'no common value' : MISSING;
    if (input.kind === 'category') return input.values[code];
    return part === 'hour' ? `around ${String(code).padStart(2, '0')}:00` : WEEKDAYS[code];
  }

  /** The common category that most similar rows have, or else the commonest. */
  private similarCode(field: number, similar: Float64Array): number {
    const own = this.encoding.features.find(
      (feature, i) => feature.field === field && 'lookup' in feature && !feature.rarity && similar[i] > 0.4,
    );
    return own && 'lookup' in own ? own.lookup.findIndex((value) => value > 0) : this.encoding.typical[field];
  }
}
