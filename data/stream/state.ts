/** The state file: 16 bytes of magic, a little-endian u32 format version, the SHA-256 of the rest, and the packed state. */
import * as z from 'zod/mini';
import { MEMORY_ROWS } from '../../algorithms/stream/epochs';
import { type MethodName, recentRows, STREAM_METHODS, WINDOWS } from '../../algorithms/stream/method';
import { counted, InputError, quoted } from '../errors';
import { LIMITS } from '../limits';
import { type SealedFormat, seal, unseal } from '../sealed';
import { isNamed, type StatedType } from '../tables/options';
import type { Kind } from '../tables/types';
import { hasValue, type Kept } from './history';

/** What a stream is started with, and keeps for good. */
export interface StreamSettings {
  method: MethodName;
  window: number;
  seed: number;
}

/** A column that may be a feature. Its kind is `other` until it has had a value. */
export interface StreamColumn {
  name: string;
  kind: Kind;
  stated?: StatedType;
}

export interface StreamState {
  settings: StreamSettings;
  columns: StreamColumn[];
  kept: Kept;
  /** The name of the last file learned. */
  lastFile?: string;
}

const FORMAT: SealedFormat<StreamState> = {
  magic: 'SHARDWOOD STATE\n',
  version: 1,
  noun: "stream's state",
  instead: 'Name one that a stream saved, or a new file.',
  anew: 'start a new state',
  check: checkState,
};

/** How many rows a stream has learned. */
export function rowsLearned({ rowIds }: Kept): number {
  return (rowIds.at(-1) ?? -1) + 1;
}

/** Fills in what is not given, from a saved stream's settings or else from the defaults. */
export function settleSettings(given: Partial<StreamSettings>, saved?: StreamSettings): StreamSettings {
  const base = saved ?? { method: 'ensemble', window: WINDOWS.usual, seed: 0 };
  const { method = base.method, window = base.window, seed = base.seed } = given;
  const refuse = (key: keyof StreamSettings, allowed: string): InputError =>
    new InputError(`--${key} must be ${allowed}, but it is ${JSON.stringify(given[key])}.`);
  if (!STREAM_METHODS.includes(method)) throw refuse('method', `one of ${STREAM_METHODS.join(' ')}`);
  if (!Number.isInteger(window) || window < WINDOWS.least || window > WINDOWS.most[method])
    throw refuse('window', `a whole number from ${WINDOWS.least} to ${counted(WINDOWS.most[method])} for ${method}`);
  if (!Number.isSafeInteger(seed) || seed < 0) throw refuse('seed', 'a whole number from 0');
  const settings = { method, window, seed };
  const changed = saved && (['method', 'window', 'seed'] as const).find((key) => settings[key] !== saved[key]);
  if (!changed) return settings;
  throw new InputError(
    `--${changed} is ${settings[changed]}, but the state was made with ${base[changed]}. Leave the option out, or start a new state.`,
  );
}

/** Refuses to go on learning from a column that is now named as no feature. */
export function checkExcluded(columns: readonly StreamColumn[], excluded: readonly string[]): void {
  const column = columns.find(({ name }) => isNamed(excluded, name));
  if (!column) return;
  throw new InputError(
    `The state has learned the column ${quoted(column.name)}, which --label, --id, --ignore or --drop now leaves out. Give the options that the state was made with, or start a new state.`,
  );
}

function stateSchema(): z.ZodMiniType<StreamState> {
  const numbers = z.custom<Float64Array>((value) => value instanceof Float64Array);
  const column = z.object({
    name: z.string(),
    kind: z.enum(['integer', 'real', 'boolean', 'text', 'instant', 'clock', 'duration', 'other']),
    stated: z.optional(z.enum(['text', 'number', 'time'])),
  });
  return z.object({
    settings: z.object({ method: z.enum(STREAM_METHODS), window: z.int(), seed: z.int() }),
    columns: z.array(column).check(z.maxLength(LIMITS.columns)),
    kept: z.object({ rowIds: numbers, columns: z.array(z.union([numbers, z.array(z.nullable(z.string()))])) }),
    lastFile: z.optional(z.string()),
  });
}

function checkState(value: unknown): StreamState {
  const { data, error } = stateSchema().safeParse(value);
  if (error) throw new Error(`its ${error.issues[0].path.join('.') || 'content'} is malformed`);
  const { settings, columns, kept } = data;
  const { rowIds } = kept;
  const rows = rowsLearned(kept);
  const recent = Math.min(rows, recentRows(settleSettings(settings).window));
  const ordered = rowIds.every(
    (row, i) => Number.isSafeInteger(2 * row) && row % 1 === 0 && row > (rowIds[i - 1] ?? -1),
  );
  const whole = rows === 0 || (rowIds.at(-recent) === rows - recent && rowIds.length >= Math.min(rows, MEMORY_ROWS));
  if (!ordered || !whole) throw new Error('its rows do not fit together');
  const fits = kept.columns.every((values, i) => {
    if (values.length !== rowIds.length || i >= columns.length) return false;
    const { kind } = columns[i];
    if (Array.isArray(values)) return kind === 'text' || !hasValue(values);
    if (kind === 'clock') return !values.some((seconds) => seconds < 0 || seconds > 2 * 86_400);
    return (kind !== 'text' && kind !== 'other') || !hasValue(values);
  });
  if (!fits || kept.columns.length !== columns.length) throw new Error('its columns do not fit together');
  return data;
}

export function writeState(state: StreamState): Buffer {
  return seal(FORMAT, state);
}

/** `name` is for messages. */
export function readState(file: Uint8Array, name: string): StreamState {
  return unseal(FORMAT, file, name);
}
