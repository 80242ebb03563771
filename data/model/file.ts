import { type SealedFormat, seal, sha256, unseal } from '../sealed';
import { checkModel } from './check';
import type { Model } from './model';

const FORMAT: SealedFormat<Model> = {
  magic: 'SHARDWOOD MODEL\n',
  version: 1,
  noun: 'Shardwood model',
  instead: 'Name the model.shardwood that a run wrote.',
  anew: 'fit a new model',
  check: checkModel,
};

export function writeModel(model: Model): Buffer {
  return seal(FORMAT, model);
}

/** `name` is for messages. */
export function readModel(file: Uint8Array, name: string): Model {
  return unseal(FORMAT, file, name);
}

/** What `sha256sum` prints for the file. */
export function modelHash(file: Uint8Array): string {
  return sha256(file).toString('hex');
}
