/** Reads a column of (index, value) lists from DuckDB, a whole vector at a time. */
import duckdb from '@duckdb/node-bindings';
import type { SparseRows } from '../../algorithms/forest/matrix';
import type { Chunk } from '../duckdb/chunk';

/** `lengths` has each list's length, and NaN for a null one. A pair that lacks its index or value is left out. */
export function readPairs(chunk: Chunk, argument: number, lengths: Float64Array): SparseRows {
  const lists = chunk.vector(argument);
  const size = duckdb.list_vector_get_size(lists);
  const total = lengths.reduce((all, length) => all + (length || 0), 0);
  const [starts, indices, values] = [new Int32Array(chunk.count + 1), new Int32Array(total), new Float64Array(total)];
  if (total === 0) return { starts, indices, values };
  const fields = [0, 1].map((field) => duckdb.struct_vector_get_child(duckdb.list_vector_get_child(lists), field));
  const [indexValid, valueValid] = fields.map((field) => duckdb.vector_get_validity(field, Math.ceil(size / 64) * 8));
  const bytes = [
    duckdb.vector_get_data(lists, 16 * chunk.count),
    ...fields.map((field, i) => duckdb.vector_get_data(field, (4 << i) * size)),
  ];
  // A u64 offset and a u64 length for each row.
  const entries = new Uint32Array(bytes[0].buffer, bytes[0].byteOffset, 4 * chunk.count);
  const allIndices = new Int32Array(bytes[1].buffer, bytes[1].byteOffset, size);
  const allValues = new Float64Array(bytes[2].buffer, bytes[2].byteOffset, size);
  let end = 0;
  for (let row = 0; row < chunk.count; starts[++row] = end) {
    for (let i = entries[4 * row], last = i + (lengths[row] || 0); i < last; i++) {
      const valid = (indexValid ? indexValid[i >> 3] : 255) & (valueValid ? valueValid[i >> 3] : 255);
      if (!(valid & (1 << (i & 7)))) continue;
      indices[end] = allIndices[i];
      values[end++] = allValues[i];
    }
  }
  return { starts, indices: indices.subarray(0, end), values: values.subarray(0, end) };
}
