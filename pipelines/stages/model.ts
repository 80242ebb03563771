/** The run's model: fitted and saved with the results, or copied once from where the user keeps it. */
import type { Baseline } from '../../data/encoding/drift';
import { InputError } from '../../data/errors';
import { LIMITS } from '../../data/limits';
import { modelHash, readModel, writeModel } from '../../data/model/file';
import type { Model } from '../../data/model/model';
import { storeOf } from '../../data/store/store';
import { type Run, shared } from '../run';

export const MODEL = shared<Model>('model');
export const BASELINES = shared<Baseline[]>('baselines');
export const MODEL_HASH = shared<string>('model-hash');

export async function saveFittedModel(run: Run, fitted: Model): Promise<void> {
  const model = { ...fitted, baselines: await BASELINES.load(run) };
  const file = writeModel(model);
  MODEL.save(run, model);
  MODEL_HASH.save(run, modelHash(file));
  await (await storeOf(run.job.out)).put(`${run.job.out}/model.shardwood`, file);
}

/** `location` is a model file, or the folder of the run that wrote one. */
export async function readModelFile(location: string): Promise<Uint8Array> {
  const store = await storeOf(location);
  const found = (await store.stat(location)) ?? (await store.stat(`${location}/model.shardwood`));
  if (!found) throw new InputError(`${location}: there is no such model file.`);
  if (found.size > LIMITS.modelBytes)
    throw new InputError(`${location} is too large to be a model: the limit is ${LIMITS.modelBytes >> 20} MB.`);
  return store.get(found.location);
}

export async function copyModel(run: Run, location: string): Promise<void> {
  const file = await readModelFile(location);
  MODEL.save(run, readModel(file, location));
  MODEL_HASH.save(run, modelHash(file));
}
