/** Reading a text file's bytes as text. */
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import consumers from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { InputError } from '../errors';
import { LIMITS } from '../limits';

export interface TextFile {
  /** For messages. */
  name: string;
  path: string;
}

/** A file's first lines, whole, and its last line that has anything in it. */
export interface Head {
  text: string;
  lastLine?: string;
}

const HEAD_CHARACTERS = 128 << 10;
const HEAD_LINES = 64;

export function lineTooLong(name: string): InputError {
  return new InputError(
    `${name} has a line of more than ${LIMITS.lineBytes >> 20} MB, the limit. Look for a quote that is never closed.`,
  );
}

function notText(name: string, encoding: string): InputError {
  return new InputError(
    `${name} is neither Parquet nor ${encoding.toUpperCase()} text. Save it as UTF-8 CSV, or name its encoding, such as --encoding windows-1252 or --encoding utf-16le.`,
  );
}

/** Writes a gzipped file out plain. It stops at a line past the limit, before that can fill the disk. */
export async function gunzip({ name, path }: TextFile, out: string): Promise<TextFile> {
  async function* limitLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let line = 0;
    for await (const chunk of chunks) {
      line = chunk.includes('\n') || chunk.includes('\r') ? 0 : line + chunk.length;
      if (line > LIMITS.lineBytes) throw lineTooLong(name);
      yield chunk;
    }
  }
  await pipeline(
    createReadStream(path),
    createGunzip({ chunkSize: 1 << 18 }),
    limitLines,
    createWriteStream(out),
  ).catch((error: NodeJS.ErrnoException) => {
    throw error.code?.startsWith('Z_') ? new InputError(`${name} is a damaged gzip file: ${error.message}.`) : error;
  });
  return { name, path: out };
}

export async function* readText({ name, path }: TextFile, encoding = 'utf-8'): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    for await (const chunk of createReadStream(path)) yield decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
      ? notText(name, encoding)
      : error;
  }
}

/** DuckDB drops a last line that is far past the limit without a word, so its length is checked here. */
async function readLastLine({ name, path }: TextFile, encoding: string): Promise<string> {
  const { size } = await stat(path);
  for (const length of [HEAD_CHARACTERS, LIMITS.lineBytes]) {
    const start = 2 * Math.ceil(Math.max(0, size - length) / 2);
    const lines = new TextDecoder(encoding)
      .decode(await consumers.buffer(createReadStream(path, { start })))
      .split(/[\r\n]/);
    const last = lines.findLastIndex((line) => /[^\s,;|"]/.test(line));
    if (last !== 0 || start === 0) return lines[last] ?? '';
  }
  throw lineTooLong(name);
}

export async function readHead(file: TextFile, encoding = 'utf-8'): Promise<Head> {
  let text = '';
  let lines = 0;
  for await (const chunk of readText(file, encoding)) {
    if (text === '' && /^[^\r\n]*\0/.test(chunk)) throw notText(file.name, encoding);
    text += chunk;
    lines += chunk.match(/\r\n?|\n/g)?.length ?? 0;
    if (text.length <= (lines < HEAD_LINES ? LIMITS.lineBytes : HEAD_CHARACTERS)) continue;
    if (lines === 0) throw lineTooLong(file.name);
    text = text.slice(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')));
    break;
  }
  return { text, lastLine: await readLastLine(file, encoding) };
}
