import { InputError } from '../errors';

export function changedError(location: string): InputError {
  return new InputError(`${location} was changed or removed during the run. Run again once it is complete.`);
}
