import { createReadStream, writeSync } from 'node:fs';
import { constants, open, rm, stat } from 'node:fs/promises';
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { InputError } from '../errors';
import { batches, mapLimited } from '../parallel';
import { changedError } from './changed';
import type { ByteRange, Store, StoredFile } from './store';

const PART_BYTES = 8 << 20;
const PARALLEL_PARTS = 8;
/** Ranges this close are fetched as one: the gap costs less than a request. */
const SMALL_GAP = 256 << 10;

/** What this process has asked of S3 so far. PUT, POST and LIST share a price, and so do GET and HEAD. */
export const s3Usage = { writes: 0, reads: 0, bytesRead: 0 };

export const s3 = new S3Client({ followRegionRedirects: true, maxAttempts: 6 });
s3.middlewareStack.add(
  (next, { commandName }) =>
    (request) => {
      s3Usage[/^(Get|Head)Object/.test(commandName ?? '') ? 'reads' : 'writes']++;
      return next(request);
    },
  { step: 'deserialize' },
);

export function parseS3(location: string): { Bucket: string; Key: string } {
  const [Bucket, ...key] = location.slice('s3://'.length).split('/');
  return { Bucket, Key: key.join('/') };
}

export function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
}

/** Turns the failures that only the user can mend into input errors. */
async function explained<T>(location: string, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    const { name, message } = error as Error;
    if (name === 'NoSuchBucket') throw new InputError(`${location}: there is no such bucket.`);
    if (statusOf(error) === 403)
      throw new InputError(
        `${location}: access is denied (${name}). Check your AWS credentials and the bucket's policy.`,
      );
    if (name === 'CredentialsProviderError' || message === 'Region is missing') {
      throw new InputError(`${location}: ${message}. Set AWS_PROFILE, or AWS_REGION and your keys.`);
    }
    throw error;
  }
}

/** Joins near ranges, then cuts them into parts that can be fetched side by side. */
export function planRequests(ranges: ByteRange[]): ByteRange[] {
  const joined: ByteRange[] = [];
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && start <= last[1] + SMALL_GAP) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined.flatMap(([start, end]) =>
    Array.from(
      { length: Math.ceil((end - start) / PART_BYTES) },
      (_, i): ByteRange => [start + i * PART_BYTES, Math.min(end, start + (i + 1) * PART_BYTES)],
    ),
  );
}

async function* streamObject(location: string, range?: ByteRange, IfMatch?: string): AsyncGenerator<Buffer> {
  const Range = range && `bytes=${range[0]}-${range[1] - 1}`;
  const { Body } = await explained(location, s3.send(new GetObjectCommand({ ...parseS3(location), Range, IfMatch })));
  for await (const bytes of Body as AsyncIterable<Buffer>) {
    s3Usage.bytesRead += bytes.length;
    yield bytes;
  }
}

/** Writes an object only if it is absent, or still at `version`. Returns whether it did. */
export async function putIf(location: string, Body: Uint8Array | string, version?: string): Promise<boolean> {
  const condition = version ? { IfMatch: version } : { IfNoneMatch: '*' };
  try {
    await s3.send(new PutObjectCommand({ ...parseS3(location), Body, ...condition }));
    return true;
  } catch (error) {
    if (statusOf(error) === 412 || statusOf(error) === 409) return false;
    throw error;
  }
}

/** An object's bytes with the version to give `putIf`, or nothing if it is absent. */
export async function getVersioned(location: string): Promise<{ bytes: Uint8Array; version: string } | undefined> {
  try {
    const { Body, ETag } = await s3.send(new GetObjectCommand(parseS3(location)));
    return Body && ETag ? { bytes: await Body.transformToByteArray(), version: ETag } : undefined;
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw error;
  }
}

/** So that a browser shows a report rather than saving it. */
function contentTypeOf(location: string): string | undefined {
  return location.endsWith('.html') ? 'text/html; charset=utf-8' : undefined;
}

/** Copies a local file, in parts if it is large, and returns its version. */
export async function upload(location: string, path: string, onBytes?: (sent: number) => void): Promise<string> {
  const params = {
    ...parseS3(location),
    Body: createReadStream(path, { highWaterMark: 2 * PART_BYTES }),
    ContentType: contentTypeOf(location),
  };
  const transfer = new Upload({ client: s3, params, queueSize: 4, partSize: 2 * PART_BYTES });
  if (onBytes) transfer.on('httpUploadProgress', ({ loaded }) => onBytes(loaded ?? 0));
  return (await explained(location, transfer.done())).ETag ?? '';
}

export const s3Store: Store = {
  remote: true,

  async get(location, range) {
    const parts: Buffer[] = [];
    for await (const part of streamObject(location, range)) parts.push(part);
    return Buffer.concat(parts);
  },

  async stat(location) {
    const object = parseS3(location);
    if (!object.Key || object.Key.endsWith('/')) return undefined;
    try {
      const { ContentLength = 0, ETag = '' } = await explained(location, s3.send(new HeadObjectCommand(object)));
      return { location, size: ContentLength, version: ETag };
    } catch (error) {
      if (statusOf(error) === 404) return undefined;
      throw error;
    }
  },

  list(folder) {
    const { Bucket, Key } = parseS3(folder);
    const listAll = async (): Promise<StoredFile[]> => {
      const files: StoredFile[] = [];
      for await (const page of paginateListObjectsV2({ client: s3 }, { Bucket, Prefix: Key && `${Key}/` })) {
        for (const { Key, Size = 0, ETag = '' } of page.Contents ?? []) {
          files.push({ location: `s3://${Bucket}/${Key}`, size: Size, version: ETag });
        }
      }
      return files;
    };
    return explained(folder, listAll());
  },

  async put(location, bytes) {
    await explained(
      location,
      s3.send(
        new PutObjectCommand({ ...parseS3(location), Body: Buffer.from(bytes), ContentType: contentTypeOf(location) }),
      ),
    );
  },

  async putFile(location, path) {
    const [{ size }, version] = await Promise.all([stat(path), upload(location, path)]);
    await rm(path);
    return { location, size, version };
  },

  async fetch({ location, size, version }, spare, ranges = [[0, size]]) {
    const file = await open(spare, constants.O_RDWR | constants.O_CREAT);
    try {
      await file.truncate(size);
      await mapLimited(planRequests(ranges), PARALLEL_PARTS, async (range) => {
        let position = range[0];
        for await (const bytes of streamObject(location, range, version)) {
          for (let at = 0; at < bytes.length; ) at += writeSync(file.fd, bytes, at, bytes.length - at, position + at);
          position += bytes.length;
        }
      });
      return spare;
    } catch (error) {
      throw statusOf(error) === 412 || statusOf(error) === 404 ? changedError(location) : error;
    } finally {
      await file.close();
    }
  },

  async remove(locations) {
    for (const batch of batches(locations.map(parseS3), 1000)) {
      const request = { Bucket: batch[0].Bucket, Delete: { Objects: batch.map(({ Key }) => ({ Key })) } };
      const { Errors } = await explained(locations[0], s3.send(new DeleteObjectsCommand(request)));
      if (Errors?.length)
        throw new InputError(`s3://${request.Bucket}/${Errors[0].Key} cannot be deleted: ${Errors[0].Message}`);
    }
  },
};
