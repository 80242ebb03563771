/**
 * Packs JSON values that hold typed arrays: a little-endian u32, that many bytes of JSON, then the arrays' bytes.
 * In the JSON an array stands as `{"$array": [type, offset, length]}`. The same value always gives the same bytes.
 * Arrays start on multiples of 8 bytes, so that they can be read in place.
 */
import type { NumberArray } from '../algorithms/arrays';

const ARRAYS = { Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array };

const PADDING = new Uint8Array(8);

function aligned(bytes: number): number {
  return 8 * Math.ceil(bytes / 8);
}

export function pack(value: unknown): Buffer {
  const arrays: Uint8Array[] = [];
  let offset = 0;
  const json = JSON.stringify(value ?? null, (_, item) => {
    if (!ArrayBuffer.isView(item)) return item;
    const array = item as NumberArray;
    const start = offset;
    offset = aligned(start + array.byteLength);
    arrays.push(
      new Uint8Array(array.buffer, array.byteOffset, array.byteLength),
      PADDING.subarray(0, offset - start - array.byteLength),
    );
    return { $array: [array[Symbol.toStringTag], start, array.length] };
  });
  const head = Buffer.alloc(aligned(4 + Buffer.byteLength(json)), ' ');
  head.write(json, 4);
  head.writeUInt32LE(head.length - 4);
  return Buffer.concat([head, ...arrays]);
}

/** The arrays may be views of `packed`. */
export function unpack<T>(packed: Uint8Array): T {
  const bytes = Buffer.from(packed.buffer, packed.byteOffset, packed.length);
  const body = bytes.subarray(4 + bytes.readUInt32LE());
  let unread = body.length;
  return JSON.parse(bytes.toString('utf8', 4, bytes.length - body.length), (_, item) => {
    if (!item?.$array) return item;
    const [type, offset, length] = item.$array as [keyof typeof ARRAYS, number, number];
    const size = length * ARRAYS[type].BYTES_PER_ELEMENT;
    unread -= size;
    if (!(size >= 0 && offset >= 0 && offset + size <= body.length && unread >= 0))
      throw new RangeError('An array lies outside the data');
    const own = body.subarray(offset, offset + size);
    const { buffer, byteOffset } = own.byteOffset % ARRAYS[type].BYTES_PER_ELEMENT ? new Uint8Array(own) : own;
    return new ARRAYS[type](buffer as ArrayBuffer, byteOffset, length);
  });
}
