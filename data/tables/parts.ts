/** The parts of a nested column that can be features: a struct's fields, and the items of lists of one length. */
import { LIMITS } from '../limits';
import { numericItem, structFields } from './types';

export interface Part {
  /** `a.b` for a field, and `a[0]` for an item. */
  name: string;
  type: string;
  sql: string;
}

/** `sql` is the column's expression. A column that has no such parts is its own one part. */
export function partsOf({ name, type, length }: { name: string; type: string; length?: number }, sql: string): Part[] {
  const item = numericItem(type);
  if (item && length && length <= LIMITS.columns)
    return Array.from({ length }, (_, i) => ({ name: `${name}[${i}]`, type: item, sql: `${sql}[${i + 1}]` }));
  const fields = structFields(type);
  if (fields.length === 0) return [{ name, type, sql }];
  return fields.flatMap((field, i) =>
    partsOf({ name: `${name}.${field.name}`, type: field.type }, `struct_extract_at(${sql}, ${i + 1})`),
  );
}
