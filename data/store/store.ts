/** Named objects in a folder or in S3. A location is an absolute path or an `s3://bucket/key` URL. */
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** An object as it was when it was listed. A read of any other version fails. */
export interface StoredFile {
  location: string;
  size: number;
  version: string;
}

/** Bytes from `start` up to, but not including, `end`. */
export type ByteRange = [start: number, end: number];

export interface Store {
  /** Whether reading part of an object means fetching it first. */
  readonly remote: boolean;
  stat(location: string): Promise<StoredFile | undefined>;
  /** The objects at any depth below a folder, in no particular order. Those outside a `pattern` may be left out. */
  list(folder: string, pattern?: string): Promise<StoredFile[]>;
  get(location: string, range?: ByteRange): Promise<Uint8Array>;
  /** Readers see all of the bytes or none. */
  put(location: string, bytes: Uint8Array | string): Promise<void>;
  /** Takes over a finished local file. */
  putFile(location: string, path: string): Promise<StoredFile>;
  /**
   * A local path that holds the object, or at least the given ranges of it at their own offsets. A remote store makes
   * or adds to the file at `spare`.
   */
  fetch(file: StoredFile, spare: string, ranges?: ByteRange[]): Promise<string>;
  remove(locations: string[]): Promise<void>;
}

export function isRemote(location: string): boolean {
  return location.startsWith('s3://');
}

export async function storeOf(location: string): Promise<Store> {
  return isRemote(location) ? (await import('./s3')).s3Store : (await import('./folder')).folderStore;
}

/** A folder of temporary files. */
export interface Scratch {
  /** A path that nothing else uses. */
  file(extension?: string): string;
}

export async function withScratch<T>(parent: string, use: (scratch: Scratch) => Promise<T>): Promise<T> {
  const folder = join(parent, randomUUID());
  let files = 0;
  const file = (extension = ''): string => {
    if (files === 0) mkdirSync(folder, { recursive: true, mode: 0o700 });
    return join(folder, `${files++}${extension}`);
  };
  try {
    return await use({ file });
  } finally {
    if (files > 0) rmSync(folder, { recursive: true, force: true });
  }
}
