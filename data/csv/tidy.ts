/** Rewrites an irregular delimited file as a strict one, or says exactly where it goes wrong. */
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { CsvError, type Info, parse } from 'csv-parse';
import { counted, InputError, quoted } from '../errors';
import { LIMITS } from '../limits';
import { type Dialect, isBlank, parserOptions } from './dialect';
import { lineTooLong, readText, type TextFile } from './text';

/** Writes only the rows of data, as UTF-8, with commas and with every value in quotes. */
export async function tidy(file: TextFile, dialect: Dialect, out: string, encoding?: string): Promise<void> {
  const width = dialect.names.length;
  let lastLine = 0;
  async function* strictLines(records: AsyncIterable<{ record: string[]; info: Info }>): AsyncGenerator<string> {
    let skip = dialect.preamble + Number(dialect.hasHeader);
    let lines = '';
    for await (const { record, info } of records) {
      lastLine = info.lines;
      if (skip-- > 0 || isBlank(record) || (dialect.totals && record.join() === dialect.totals)) continue;
      if (record.length < width || !isBlank(record.slice(width))) {
        throw new InputError(
          `${file.name}, line ${counted(info.lines)}: found ${record.length} values where the table has ${width} columns: ${quoted(record.join(dialect.delimiter))}. Fix or remove that line.`,
        );
      }
      lines += `${record
        .slice(0, width)
        .map((cell) => (cell ? `"${cell.replaceAll('"', '""')}"` : ''))
        .join()}\n`;
      if (lines.length < 1 << 16) continue;
      yield lines;
      lines = '';
    }
    yield lines;
  }
  const parser = parse({ ...parserOptions(dialect), info: true, max_record_size: LIMITS.lineBytes });
  try {
    await pipeline(readText(file, encoding), parser, strictLines, createWriteStream(out));
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code === 'CSV_MAX_RECORD_SIZE') throw lineTooLong(file.name);
    const cause =
      error.code === 'CSV_QUOTE_NOT_CLOSED'
        ? `a quote opened after line ${counted(lastLine)} is never closed`
        : error.message;
    throw new InputError(`${file.name}: ${cause}.`);
  }
}
