/** Reading a text file's bytes as text. */
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline, type Readable } from 'node:stream';
import consumers from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { InputError } from '../errors';
import { LIMITS } from '../limits';

export interface TextFile {
  /** For messages. */
  name: string;
  path: string;
  gzip: boolean;
}

const HEAD_CHARACTERS = 128 << 10;
const HEAD_LINES = 64;

export function lineTooLong(name: string): InputError {
  return new InputError(
    `${name} has a line of more than ${LIMITS.lineBytes >> 20} MB, the limit. Look for a quote that is never closed.`,
  );
}

export async function* readText({ name, path, gzip }: TextFile, encoding = 'utf-8'): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const file = createReadStream(path);
  const bytes: Readable = gzip ? pipeline(file, createGunzip(), () => undefined) : file;
  try {
    for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (code.startsWith('Z_')) throw new InputError(`${name} is a damaged gzip file: ${message}.`);
    throw code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? notText(name, encoding) : error;
  }
}

function notText(name: string, encoding: string): InputError {
  return new InputError(
    `${name} is neither Parquet nor ${encoding.toUpperCase()} text. Save it as UTF-8 CSV, or name its encoding, such as --encoding windows-1252 or --encoding utf-16le.`,
  );
}

/** A file's first lines, whole, and its last line that has anything in it, if that can be had cheaply. */
export interface Head {
  text: string;
  lastLine?: string;
}

function lastLineOf(text: string): string | undefined {
  return text
    .slice(-HEAD_CHARACTERS)
    .split(/[\r\n]/)
    .findLast((line) => /[^\s,;|"]/.test(line));
}

export async function readHead(file: TextFile, encoding = 'utf-8'): Promise<Head> {
  let text = '';
  let lines = 0;
  for await (const chunk of readText(file, encoding)) {
    if (text === '' && /^[^\r\n]*\0/.test(chunk)) throw notText(file.name, encoding);
    text += chunk;
    lines += chunk.match(/\r\n?|\n/g)?.length ?? 0;
    if (text.length > LIMITS.lineBytes && lines === 0) throw lineTooLong(file.name);
    if (text.length > (lines < HEAD_LINES ? LIMITS.lineBytes : HEAD_CHARACTERS)) {
      const { size } = await stat(file.path);
      const tail = file.gzip
        ? ''
        : await consumers.text(createReadStream(file.path, { start: Math.max(0, size - HEAD_CHARACTERS) }));
      return {
        text: text.slice(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'))),
        lastLine: lastLineOf(tail),
      };
    }
  }
  return { text, lastLine: lastLineOf(text) };
}
