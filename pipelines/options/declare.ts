/** How an option is declared: once, for the command, the library and the CDK construct. */
import * as z from 'zod/mini';
import { counted, InputError } from '../../data/errors';

export interface OptionHelp {
  /** The value's name in `--help`. A switch has none. */
  value?: string;
  help: string;
  /** What a wrong value is told that it must be. */
  allowed: string;
  /** How the command turns its text into the value. */
  parse?: 'number' | 'list';
}

export const optionHelp = z.registry<OptionHelp>();

export function option<T extends z.ZodMiniType>(schema: T, help: OptionHelp): T {
  optionHelp.add(schema, help);
  return schema;
}

export type Optional<T> = z.ZodMiniOptional<z.ZodMiniType<T, T>>;
export type Defaulted<T> = z.ZodMiniDefault<z.ZodMiniType<T, T>>;

export function whole(low: number, high: number, help: string): Optional<number> {
  const allowed = `a whole number from ${counted(low)} to ${counted(high)}`;
  return option(z.optional(z.int().check(z.gte(low), z.lte(high))), { value: 'N', help, allowed, parse: 'number' });
}

export function share(value: string, help: string): Optional<number> {
  return option(z.optional(z.number().check(z.gt(0), z.lt(1))), {
    value,
    help,
    allowed: 'a number between 0 and 1, such as 0.01',
    parse: 'number',
  });
}

export function choice<const T extends readonly string[]>(values: T, help: string): Optional<T[number]> {
  return option(z.optional(z.literal(values)), {
    value: values.join('|'),
    help,
    allowed: `one of ${values.join(' ')}`,
  });
}

export function text(
  value: string,
  help: string,
  allowed = 'some text',
  test = (given: string): boolean => given !== '',
): Optional<string> {
  return option(z.optional(z.string().check(z.refine(test))), { value, help, allowed });
}

export function list(value: string, help: string, allowed = 'a list of names', pattern = /./): Optional<string[]> {
  return option(z.optional(z.array(z.string().check(z.regex(pattern)))), { value, help, allowed, parse: 'list' });
}

export function withDefault<T extends string | number>(schema: Optional<T>, value: T): Defaulted<T> {
  const help = optionHelp.get(schema) as OptionHelp;
  const defaulted = z._default(schema.def.innerType, value as never);
  return option(defaulted, { ...help, help: value === '' ? help.help : `${help.help} (default: ${value})` });
}

export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** Checks options against their declaration, and fills in the defaults. */
export function parseOptions<T extends z.ZodMiniObject>(schema: T, given: unknown): z.output<T> {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const [issue] = error.issues;
  const known = Object.keys(schema.shape).join(', ');
  if (issue.code === 'unrecognized_keys')
    throw new InputError(`There is no option ${JSON.stringify(issue.keys[0])}. The options are: ${known}.`);
  if (issue.path.length === 0) throw new InputError(`Options must be an object with some of: ${known}.`);
  const key = String(issue.path[0]);
  const shown = JSON.stringify((given as Record<string, unknown>)[key], (_, item) =>
    typeof item === 'bigint' ? `${item}n` : item,
  )?.slice(0, 200);
  throw new InputError(`${flagOf(key)} must be ${optionHelp.get(schema.shape[key])?.allowed}, but it is ${shown}.`);
}
