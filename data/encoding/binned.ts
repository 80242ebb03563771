/** The features that a forest sees: each field in a byte, and then some indices of a sparse column. */
import { type Bins, binsOf, binValues, fitCategory, fitNumber, joinBins } from '../../algorithms/forest/bins';
import { binSparse, type Matrix, type SparseRows } from '../../algorithms/forest/matrix';
import type { Cells } from './batch';
import { type Field, fieldsOf, type InputColumn } from './fields';

/** A column of (index, value) lists. Its `numbers` are their lengths. */
export interface SparseCells extends Cells {
  sparse: SparseRows;
}

export interface Coding {
  columns: InputColumn[];
  sparse?: { name: string; indices: Int32Array };
  bins: Bins;
}

/** The narrowest bin then has about ten. */
const FITTED_ROWS = 16_384;

/** `values` has each field's sample, in random order. An hour or a weekday is a number, so that a cut keeps neighbours together. */
export function fitBins(fields: readonly Field[], values: readonly Float64Array[]): Bins {
  return joinBins(
    fields.map(({ part, levels }, f) =>
      part === 'category' ? fitCategory(levels) : fitNumber(values[f].subarray(0, FITTED_ROWS)),
    ),
  );
}

/** u8[field][row]. With `used`, the other fields are left as 0. */
export function binFields(
  { starts, tops }: Bins,
  values: readonly Float64Array[],
  rows: number,
  used?: ReadonlySet<number>,
): Uint8Array {
  const dense = new Uint8Array(values.length * rows);
  for (let f = 0; f < values.length; f++)
    if (used?.has(f) ?? true) binValues(tops.subarray(starts[f], starts[f + 1]), values[f], dense, f * rows);
  return dense;
}

/** Gives the function that bins a batch: each field's values, and the sparse column if the coding has one. */
export function binnerOf(
  { bins, sparse }: Coding,
  used: ReadonlySet<number>,
): (rows: number, values: readonly Float64Array[], pairs?: SparseRows) => Matrix {
  const indices = sparse?.indices ?? new Int32Array();
  const known = Array.from(indices, (_, i) => binsOf(bins, bins.isSet.length - indices.length + i));
  return (rows, values, pairs) => ({
    rows,
    bins,
    dense: binFields(bins, values, rows, used),
    sparse: pairs && binSparse(pairs, indices, known).sparse,
  });
}

/** The input column that each feature comes from. */
export function featureNames({ columns, sparse }: Omit<Coding, 'bins'>): string[] {
  const indexed = Array.from(sparse?.indices ?? [], (index) => `${sparse?.name}[${index}]`);
  return [...fieldsOf(columns).map(({ column }) => columns[column].name), ...indexed];
}
