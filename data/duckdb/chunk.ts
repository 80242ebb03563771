/** Whole-vector access to the rows that DuckDB hands to a function, and to the function's result. */
import duckdb, { type DataChunk, type Vector } from '@duckdb/node-bindings';

/** DuckDB's string is 16 bytes: a u32 length, then the text itself up to this length, or else a prefix and a pointer. */
const INLINE_BYTES = 12;

function validityOf(vector: Vector, count: number): Uint8Array | null {
  return duckdb.vector_get_validity(vector, Math.ceil(count / 64) * 8);
}

/** Up to 2,048 rows of a function's arguments. They are valid only until the function returns. */
export class Chunk {
  readonly count: number;
  private readonly doubles: Float64Array[] = [];
  private readonly strings: { bytes: Buffer; validity: Uint8Array | null }[] = [];

  constructor(private readonly chunk: DataChunk) {
    this.count = duckdb.data_chunk_get_size(chunk);
  }

  vector(argument: number): Vector {
    return duckdb.data_chunk_get_vector(this.chunk, argument);
  }

  /** A DOUBLE argument, with NaN for null. */
  numbers(argument: number): Float64Array {
    this.doubles[argument] ??= this.readDoubles(argument);
    return this.doubles[argument];
  }

  /** One cell of a VARCHAR argument. */
  text(argument: number, row: number): string | null {
    if (!this.strings[argument]) {
      const vector = this.vector(argument);
      const bytes = duckdb.vector_get_data(vector, 16 * this.count) as Buffer;
      this.strings[argument] = { bytes, validity: validityOf(vector, this.count) };
    }
    const { bytes, validity } = this.strings[argument];
    if (validity && !(validity[row >> 3] & (1 << (row & 7)))) return null;
    const at = 16 * row;
    const length = bytes.readUInt32LE(at);
    if (length <= INLINE_BYTES) return bytes.toString('utf8', at + 4, at + 4 + length);
    return duckdb.get_data_from_pointer(bytes.buffer as ArrayBuffer, bytes.byteOffset + at + 8, length).toString();
  }

  private readDoubles(argument: number): Float64Array {
    const { count } = this;
    const vector = this.vector(argument);
    const { buffer, byteOffset } = duckdb.vector_get_data(vector, 8 * count);
    let values = new Float64Array(buffer, byteOffset, count);
    const validity = validityOf(vector, count);
    if (!validity) return values;
    values = values.slice();
    for (let row = 0; row < count; row++) if (!(validity[row >> 3] & (1 << (row & 7)))) values[row] = Number.NaN;
    return values;
  }
}

/** A vector of a function's result. */
export class Output {
  constructor(private readonly vector: Vector) {}

  field(index: number): Output {
    return new Output(duckdb.struct_vector_get_child(this.vector, index));
  }

  set({ buffer, byteOffset, byteLength }: ArrayBufferView): void {
    duckdb.copy_data_to_vector(this.vector, 0, buffer as ArrayBuffer, byteOffset, byteLength);
  }

  /** NaN becomes null. */
  setNumbers(values: Float64Array): void {
    this.set(values);
    if (values.includes(Number.NaN))
      this.setValid(
        values.length,
        [...values.keys()].filter((row) => !Number.isNaN(values[row])),
      );
  }

  setText(row: number, text: string): void {
    duckdb.vector_assign_string_element(this.vector, row, text);
  }

  /** Makes null every one of the first `count` rows but `valid`. */
  setValid(count: number, valid: Iterable<number>): void {
    const bits = new Uint8Array(Math.ceil(count / 64) * 8);
    for (const row of valid) bits[row >> 3] |= 1 << (row & 7);
    duckdb.vector_ensure_validity_writable(this.vector);
    duckdb.copy_data_to_vector_validity(this.vector, 0, bits.buffer, 0, bits.length);
  }

  /** Shapes a vector of lists, null in the rows that `lists` lacks, and returns the vector of all their items. */
  setLists(count: number, lists: ReadonlyMap<number, { length: number }>): Output {
    const entries = new Uint32Array(4 * count); // a u64 offset and a u64 length for each row
    let items = 0;
    for (const [row, { length }] of lists) {
      entries[4 * row] = items;
      entries[4 * row + 2] = length;
      items += length;
    }
    this.set(entries);
    this.setValid(count, lists.keys());
    duckdb.list_vector_reserve(this.vector, items);
    duckdb.list_vector_set_size(this.vector, items);
    return new Output(duckdb.list_vector_get_child(this.vector));
  }
}
