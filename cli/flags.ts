/** Turns the declared options into command-line flags. */
import { type Command, Option } from 'commander';
import type { ZodMiniObject } from 'zod/mini';
import { flagOf, type OptionHelp, optionHelp } from '../pipelines/options';

/** Text that is no number stays text, so that the error can show it. */
function parseNumber(text: string): number | string {
  return text.trim() === '' || Number.isNaN(Number(text)) ? text : Number(text);
}

/** Items are parted by commas. `\,` is a comma within one, and a repeated flag adds to the list. */
function parseList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/(?<!\\),/).map((item) => item.replaceAll('\\,', ','))];
}

export function addFlags(command: Command, schema: ZodMiniObject): Command {
  for (const [key, field] of Object.entries(schema.shape)) {
    const { value, help, parse } = optionHelp.get(field) as OptionHelp;
    const option = new Option(value ? `${flagOf(key)} <${value}>` : flagOf(key), help);
    if (parse === 'number') option.argParser(parseNumber);
    if (parse === 'list') option.argParser<string[]>(parseList);
    if (key === 'delimiter') option.argParser((text) => (text === 'tab' || text === '\\t' ? '\t' : text));
    command.addOption(option);
  }
  return command;
}
