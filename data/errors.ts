/** A fault in the user's input or usage. Its message names the cause and the fix, and a retry cannot help. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Goes by name, since an error loses its class on the way out of a worker thread. */
export function isInputError(error: unknown): error is InputError {
  return (error as Error | undefined)?.name === 'InputError';
}

export function messageOf(error: unknown): string {
  return (error as Error | undefined)?.message ?? String(error);
}

/** A user's name or value for a message: quoted, on one line, and short. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

export function quotedList(texts: readonly string[], most = 12): string {
  const rest = texts.length > most ? ` and ${texts.length - most} more` : '';
  return texts.slice(0, most).map(quoted).join(', ') + rest;
}

/** A whole number with its thousands marked. Intl would add 20 ms to every start. */
export function counted(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}
