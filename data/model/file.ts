/** The model file: 16 bytes of magic, a little-endian u32 format version, the SHA-256 of the rest, and the packed model. */
import { createHash } from 'node:crypto';
import { InputError, messageOf } from '../errors';
import { pack, unpack } from '../pack';
import { checkModel } from './check';
import type { Model } from './model';

const MAGIC = 'SHARDWOOD MODEL\n';
const FORMAT_VERSION = 1;
const CHECKSUM_AT = 20;
const BODY_AT = 52;

function sha256(bytes: Uint8Array): Buffer {
  return createHash('sha256').update(bytes).digest();
}

export function writeModel(model: Model): Buffer {
  const body = pack(model);
  const head = Buffer.alloc(CHECKSUM_AT, MAGIC);
  head.writeUInt32LE(FORMAT_VERSION, MAGIC.length);
  return Buffer.concat([head, sha256(body), body]);
}

/** What `sha256sum` prints for the file. */
export function modelHash(file: Uint8Array): string {
  return sha256(file).toString('hex');
}

/** `name` is for messages. */
export function readModel(file: Uint8Array, name: string): Model {
  const bytes = Buffer.from(file.buffer, file.byteOffset, file.length);
  if (bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) {
    throw new InputError(`${name} is not a Shardwood model. Name the model.shardwood that a run wrote.`);
  }
  const version = bytes.length < BODY_AT ? FORMAT_VERSION : bytes.readUInt32LE(MAGIC.length);
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `${name} is from a newer Shardwood: its format is version ${version}, and this one reads up to ${FORMAT_VERSION}. Upgrade Shardwood.`,
    );
  }
  const body = bytes.subarray(BODY_AT);
  if (version < 1 || !sha256(body).equals(bytes.subarray(CHECKSUM_AT, BODY_AT))) {
    throw new InputError(
      `${name} is cut off or damaged: its checksum does not match. Copy it again, or fit a new model.`,
    );
  }
  try {
    return checkModel(unpack(body));
  } catch (error) {
    throw new InputError(`${name} is not a valid model: ${messageOf(error).split('\n')[0]}. Fit a new one.`);
  }
}
