/**
 * Packs JSON values that hold typed arrays: a little-endian u32, that many bytes of JSON, then the arrays' bytes.
 * In the JSON an array stands as `{"$array": [type, offset, length]}`. The same value always gives the same bytes.
 */
import type { NumberArray } from '../algorithms/arrays';

const ARRAYS = { Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array };

export function pack(value: unknown): Buffer {
  const arrays: Uint8Array[] = [];
  let offset = 0;
  const json = JSON.stringify(value ?? null, (_, item) => {
    if (!ArrayBuffer.isView(item)) return item;
    const array = item as NumberArray;
    arrays.push(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
    offset += array.byteLength;
    return { $array: [array[Symbol.toStringTag], offset - array.byteLength, array.length] };
  });
  const head = Buffer.from(`size${json}`);
  head.writeUInt32LE(head.length - 4);
  return Buffer.concat([head, ...arrays]);
}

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
    const array = new ARRAYS[type](length);
    new Uint8Array(array.buffer).set(body.subarray(offset, offset + size));
    return array;
  });
}
