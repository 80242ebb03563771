/** Small JSON objects in the bucket that several runs may race to change. */
import { getVersioned, putIf } from '../../data/store/s3';

export async function readRecord<T>(location: string): Promise<T | undefined> {
  const found = await getVersioned(location);
  return found && JSON.parse(Buffer.from(found.bytes).toString());
}

/**
 * Replaces an object with what `change` makes of it, by a conditional put, and starts again if someone else was
 * first. `change` returns nothing to leave it alone. Returns the text that stands.
 */
export async function updateText(
  location: string,
  change: (text?: string) => Promise<string | undefined>,
): Promise<string | undefined> {
  for (;;) {
    const found = await getVersioned(location);
    const text = found && Buffer.from(found.bytes).toString();
    const changed = await change(text);
    if (changed === undefined) return text;
    if (await putIf(location, changed, found?.version)) return changed;
  }
}

/** `change` must give a record when there is none. */
export async function updateRecord<T>(
  location: string,
  change: (record?: T) => Promise<T | undefined> | T | undefined,
): Promise<T> {
  const text = await updateText(location, async (text) => {
    const changed = await change(text === undefined ? undefined : JSON.parse(text));
    return changed && `${JSON.stringify(changed, null, 2)}\n`;
  });
  return JSON.parse(text ?? 'null');
}
