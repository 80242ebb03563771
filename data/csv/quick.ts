/**
 * Quick readings of the plainest numbers. Each fails the query on any value that it is not sure of, and the file is then
 * read again by its spellings, which take a much longer query.
 */
import type { Spelling } from './values';

export interface QuickReading {
  /** The type that the CSV reader is to give. */
  type: 'VARCHAR' | 'DOUBLE';
  sql(field: string): string;
}

const UNSURE = "error('not a plain number')";
const WHOLE: QuickReading = {
  type: 'VARCHAR',
  sql: (v) => `if(${v}::BIGINT::VARCHAR <> ${v}, ${UNSURE}, ${v}::BIGINT)`,
};
/** A whole number this long may lose digits. NaN counts as larger still, and means a missing value. */
const REAL: QuickReading = { type: 'DOUBLE', sql: (v) => `if(abs(${v}) >= 1e15, ${UNSURE}, ${v})` };

/** `cells` are the column's first ones, as they are written. */
export function quickReading({ type }: Spelling, cells: string[]): QuickReading | undefined {
  const all = (pattern: RegExp): boolean => cells.every((cell) => cell === '' || pattern.test(cell));
  if (type === 'BIGINT') return all(/^(0|-?[1-9]\d*)$/) ? WHOLE : undefined;
  const hasPoints = 2 * cells.filter((cell) => /[.e]/.test(cell)).length > cells.length;
  return type === 'DOUBLE' && hasPoints && all(/^-?(0|[1-9]\d{0,13})(\.\d+)?(e-\d+)?$/) ? REAL : undefined;
}
