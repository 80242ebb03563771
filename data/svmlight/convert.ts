/** Converts svmlight (libsvm) text, `label index:value index:value …`, to Parquet columns `label` and `features`. */
import type { Converted } from '../csv/convert';
import { lineTooLong, readHead, readText, type TextFile } from '../csv/text';
import { type Database, QueryError } from '../duckdb/database';
import { copyToParquet, pathList } from '../duckdb/sql';
import { counted, InputError, quoted } from '../errors';
import { LIMITS } from '../limits';
import type { TableOptions } from '../tables/options';

const NUMBER = /^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)$/i;
const GROUP_ROWS = 8192;

/** The first word of a line that is not what svmlight allows there. */
function faultOf(line: string): string | undefined {
  const words = line.replace(/#.*/s, '').match(/\S+/g) ?? [];
  return words.find((word, i) => {
    if (i === 0) return !NUMBER.test(word);
    const [, index, value = ''] = /^(\d+|qid):(.*)$/.exec(word) ?? [];
    return !NUMBER.test(value) || Number(index) > 0x7fffffff;
  });
}

/** By its extension, or because its first lines can be nothing else. */
export async function isSvmlight(file: TextFile, { delimiter, encoding }: TableOptions): Promise<boolean> {
  const named = /\.(svmlight|libsvm|svm)(\.gz)?$/i.test(file.name);
  if (!named && (delimiter || encoding || /\.(csv|tsv|jsonl?|ndjson)(\.gz)?$/i.test(file.name))) return false;
  const lines = (await readHead(file)).text.split('\n', 20);
  return (
    named || (lines.some((line) => /^[^#]*\s\d+:/.test(line)) && lines.every((line) => faultOf(line) === undefined))
  );
}

function selectRows({ path }: TextFile, label: string): string {
  const lines = `read_csv(${pathList([path])}, auto_detect = false, hive_partitioning = false, columns = {line: 'VARCHAR'},
    delim = chr(1), quote = '', escape = '', header = false, compression = 'none',
    max_line_size = ${LIMITS.lineBytes}, buffer_size = ${LIMITS.lineBytes})`;
  const words = `string_split(trim(replace(split_part(line, '#', 1), chr(9), ' ')), ' ')`;
  const pair = `{index: left(word, instr(word, ':') - 1)::UINTEGER::INTEGER, value: word[instr(word, ':') + 1:]::DOUBLE}`;
  return `SELECT ${label} AS f0,
      [${pair} FOR word IN words[2:] IF word <> '' AND NOT starts_with(word, 'qid:')] AS f1
    FROM (SELECT ${words} AS words FROM ${lines}) WHERE words[1] <> ''`;
}

/** Reads the file again, slowly, to name its first faulty line. */
async function explain(file: TextFile): Promise<void> {
  let [rest, number] = ['', 0];
  const check = (line: string): void => {
    const word = faultOf(line);
    number++;
    if (word === undefined) return;
    throw new InputError(
      `${file.name}: line ${counted(number)} has ${quoted(word)}, but an svmlight line is one number and then pairs such as 12:0.5. Fix the line.`,
    );
  };
  for await (const text of readText(file)) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() as string;
    if (rest.length > LIMITS.lineBytes) throw lineTooLong(file.name);
    lines.forEach(check);
  }
  check(rest);
}

export async function convertSvmlight(db: Database, file: TextFile, out: string): Promise<Converted> {
  const whole = `if(words[1]::DOUBLE % 1 = 0, words[1]::DOUBLE::INTEGER, error('a fraction'))`;
  for (const label of [whole, 'words[1]::DOUBLE']) {
    try {
      await db.run(copyToParquet(selectRows(file, label), out, GROUP_ROWS));
      return { names: ['label', 'features'], empty: [], warnings: [] };
    } catch (error) {
      if (!(error instanceof QueryError) || error.isOurs) throw error;
    }
  }
  await explain(file);
  throw new InputError(`${file.name} is not readable as svmlight. Save it as plain text with one kind of line ending.`);
}
