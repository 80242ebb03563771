/** A file that users keep: 16 bytes of magic, a little-endian u32 format version, the SHA-256 of the rest, and a packed value. */
import { createHash } from 'node:crypto';
import { InputError, messageOf } from './errors';
import { pack, unpack } from './pack';

export interface SealedFormat<T> {
  magic: string;
  version: number;
  /** For messages: what the file is, what to name in its place, and how to make another. */
  noun: string;
  instead: string;
  anew: string;
  /** Throws unless the value is sound. */
  check(value: unknown): T;
}

const CHECKSUM_AT = 20;
const BODY_AT = 52;

export function sha256(bytes: Uint8Array): Buffer {
  return createHash('sha256').update(bytes).digest();
}

export function seal<T>({ magic, version }: SealedFormat<T>, value: T): Buffer {
  const body = pack(value);
  const head = Buffer.alloc(CHECKSUM_AT, magic);
  head.writeUInt32LE(version, magic.length);
  return Buffer.concat([head, sha256(body), body]);
}

/** `name` is for messages. */
export function unseal<T>(format: SealedFormat<T>, file: Uint8Array, name: string): T {
  const { magic, noun, anew } = format;
  const bytes = Buffer.from(file.buffer, file.byteOffset, file.length);
  if (bytes.toString('latin1', 0, magic.length) !== magic)
    throw new InputError(`${name} is not a ${noun}. ${format.instead}`);
  const version = bytes.length < BODY_AT ? format.version : bytes.readUInt32LE(magic.length);
  if (version > format.version) {
    throw new InputError(
      `${name} is from a newer Shardwood: its format is version ${version}, and this one reads up to ${format.version}. Upgrade Shardwood.`,
    );
  }
  const body = bytes.subarray(BODY_AT);
  if (version < 1 || !sha256(body).equals(bytes.subarray(CHECKSUM_AT, BODY_AT))) {
    throw new InputError(`${name} is cut off or damaged: its checksum does not match. Copy it again, or ${anew}.`);
  }
  try {
    return format.check(unpack(body));
  } catch (error) {
    throw new InputError(
      `${name} is not a valid ${noun}: ${messageOf(error).split('\n')[0]}. Restore a good copy, or ${anew}.`,
    );
  }
}
