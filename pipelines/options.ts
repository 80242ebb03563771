/** Every option, declared once for the command, the library and the CDK construct. */
import * as z from 'zod/mini';
import { CUT_RULES, SPLIT_RULES } from '../algorithms/isolation/rules';
import { counted, InputError } from '../data/errors';
import { LIMITS } from '../data/limits';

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

function option<T extends z.ZodMiniType>(schema: T, help: OptionHelp): T {
  optionHelp.add(schema, help);
  return schema;
}

type Optional<T> = z.ZodMiniOptional<z.ZodMiniType<T, T>>;
type Defaulted<T> = z.ZodMiniDefault<z.ZodMiniType<T, T>>;

function whole(low: number, high: number, help: string): Optional<number> {
  const allowed = `a whole number from ${counted(low)} to ${counted(high)}`;
  return option(z.optional(z.int().check(z.gte(low), z.lte(high))), { value: 'N', help, allowed, parse: 'number' });
}

function share(value: string, help: string): Optional<number> {
  return option(z.optional(z.number().check(z.gt(0), z.lt(1))), {
    value,
    help,
    allowed: 'a number between 0 and 1, such as 0.01',
    parse: 'number',
  });
}

function choice<const T extends readonly string[]>(values: T, help: string): Optional<T[number]> {
  return option(z.optional(z.literal(values)), {
    value: values.join('|'),
    help,
    allowed: `one of ${values.join(' ')}`,
  });
}

function text(
  value: string,
  help: string,
  allowed = 'some text',
  test = (given: string): boolean => given !== '',
): Optional<string> {
  return option(z.optional(z.string().check(z.refine(test))), { value, help, allowed });
}

function list(value: string, help: string, allowed = 'a list of names', pattern = /./): Optional<string[]> {
  return option(z.optional(z.array(z.string().check(z.regex(pattern)))), { value, help, allowed, parse: 'list' });
}

function withDefault<T extends string | number>(schema: Optional<T>, value: T): Defaulted<T> {
  const help = optionHelp.get(schema) as OptionHelp;
  const defaulted = z._default(schema.def.innerType, value as never);
  return option(defaulted, { ...help, help: value === '' ? help.help : `${help.help} (default: ${value})` });
}

function isEncoding(name: string): boolean {
  try {
    return Boolean(new TextDecoder(name));
  } catch {
    return false;
  }
}

const reading = {
  ignore: list('a,b', 'columns that are not features'),
  id: list('a,b', 'columns that name a row, and are not features'),
  drop: list('a,b', 'columns that are never read: in no result or model'),
  type: list(
    'a=text,b=number',
    "state a column's type: text, number or time",
    'a list such as zip=text,count=number,seen=time',
    /.=(text|number|time)$/s,
  ),
  delimiter: text(
    'C',
    'the separator of a text file (default: detected)',
    'one character',
    (given) => [...given].length === 1 && !'"\r\n'.includes(given),
  ),
  header: choice(['yes', 'no'], 'whether a text file has a header (default: detected)'),
  decimal: choice(['.', ','], 'the decimal mark of a text file (default: detected)'),
  dateOrder: choice(['dmy', 'mdy'], 'how to read 01/02/2024 (default: detected)'),
  missing: list('a,b', 'more words that mean a missing value in a text file'),
  encoding: text(
    'NAME',
    'the encoding of a text file (default: utf-8)',
    'an encoding, such as windows-1252 or utf-16le',
    isEncoding,
  ),
  shardRows: whole(1, 1e9, 'the most rows in one task (default: about 64 MB of them)'),
};

const writing = {
  keep: list('a,b|all|none', 'columns to copy to the result (default: all)'),
  resultPrefix: withDefault(
    text('TEXT', 'put this before the names of the result columns', 'some text', () => true),
    '',
  ),
};

const seed = withDefault(whole(0, Number.MAX_SAFE_INTEGER, 'the same seed gives the same result'), 0);
const trees = withDefault(whole(1, LIMITS.trees, 'trees in the forest'), 100);
const top = whole(0, Number.MAX_SAFE_INTEGER, 'flag exactly the N highest rows');
const label = text('COL', 'a column of known answers, for metrics only');
const positive = text('VALUE', "the label's value that matters (default: 1, true, or the rarer)");

export const OPTIONS = {
  detect: z.strictObject({
    method: withDefault(choice(['ensemble', 'le-iforest', 'iforest'], 'the detector'), 'ensemble'),
    rate: share('R', 'set the stored threshold so that this share of rows is flagged'),
    top,
    label,
    positive,
    seed,
    trees,
    split: choice(SPLIT_RULES, 'how a tree picks a column (default: low-entropy; the paper: highest-entropy)'),
    cut: choice(CUT_RULES, 'where a tree cuts (default: sparse; the paper: the other three)'),
    ...writing,
    ...reading,
  }),
  predict: z.strictObject({
    model: text('FILE', 'a model.shardwood (required)'),
    top,
    label: text('COL', "a column of known answers, for metrics only (default: the model's, if the input has it)"),
    positive,
    ...writing,
    ...reading,
  }),
};

export type PipelineName = keyof typeof OPTIONS;
/** A pipeline's options as a user gives them. */
export type OptionsOf<P extends PipelineName> = z.input<(typeof OPTIONS)[P]>;
/** With the defaults filled in. */
export type SettingsOf<P extends PipelineName> = z.output<(typeof OPTIONS)[P]>;
/** What every pipeline has, or may have. */
export type Settings = z.output<z.ZodMiniObject<typeof reading & typeof writing>> & {
  seed?: number;
  top?: number;
  label?: string;
  positive?: string;
  model?: string;
};

/** How a laptop runs a job. None of these changes a result. */
export const RUN_OPTIONS = z.object({
  threads: whole(1, 1024, 'threads to use (default: all cores)'),
  overwrite: option(z.optional(z.boolean()), { help: 'replace an earlier result in DIR', allowed: 'true or false' }),
});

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
  const value = (given as Record<string, unknown>)[key];
  throw new InputError(
    `${flagOf(key)} must be ${optionHelp.get(schema.shape[key])?.allowed}, but it is ${JSON.stringify(value)?.slice(0, 200)}.`,
  );
}

export function settingsFor<P extends PipelineName>(pipeline: P, given: unknown): SettingsOf<P> {
  const settings = parseOptions(OPTIONS[pipeline], given) as SettingsOf<P>;
  const { rate, top, model } = settings as Settings & { rate?: number };
  if (rate !== undefined && top !== undefined)
    throw new InputError('--rate and --top each decide what is flagged. Give only one.');
  if (pipeline === 'predict' && !model) throw new InputError('predict needs a model: --model FILE.');
  return settings;
}
