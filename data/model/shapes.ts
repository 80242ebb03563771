/** What the checks of every kind of model share. */
import * as z from 'zod/mini';
import type { InputColumn } from '../encoding/fields';

export function arrayOf<T>(Type: new (length: number) => T): z.ZodMiniType<T> {
  return z.custom<T>((value) => value instanceof Type);
}

export function columnSchema(): z.ZodMiniType<InputColumn> {
  const name = z.string();
  return z.discriminatedUnion('kind', [
    z.object({ name, kind: z.literal('number') }),
    z.object({ name, kind: z.literal('category'), values: z.array(z.string()) }),
    z.object({ name, kind: z.literal('time'), perSecond: z.number(), parts: z.array(z.enum(['hour', 'weekday'])) }),
  ]);
}

export function demand(holds: boolean, part: string): void {
  if (!holds) throw new Error(`its ${part} do not fit together`);
}

export function parseModel<T>(schema: z.ZodMiniType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Error(`its ${error.issues[0].path.join('.') || 'content'} is malformed`);
  return data;
}
