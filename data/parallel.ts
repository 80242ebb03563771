/** Maps `items` in order, with at most `limit` calls under way, so that memory holds only that many results. */
export async function* mapAhead<T, R>(
  items: Iterable<T>,
  limit: number,
  map: (item: T) => Promise<R>,
): AsyncGenerator<R> {
  const pending: Promise<R>[] = [];
  try {
    for (const item of items) {
      const result = map(item);
      result.catch(() => undefined); // It is awaited below, in its turn.
      pending.push(result);
      if (pending.length >= limit) yield await (pending.shift() as Promise<R>);
    }
    while (pending.length) yield await (pending.shift() as Promise<R>);
  } finally {
    await Promise.allSettled(pending);
  }
}

export async function mapLimited<T, R>(items: Iterable<T>, limit: number, map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for await (const result of mapAhead(items, limit, map)) results.push(result);
  return results;
}

export function batches<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
