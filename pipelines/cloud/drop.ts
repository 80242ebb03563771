/** What an object that arrives in the bucket asks for. */
import { createHash } from 'node:crypto';
import { s3Store } from '../../data/store/s3';
import { type Deployment, type DropEvent, type Execution, PREFIXES } from './protocol';

export interface Drop {
  /** `s3://bucket`. */
  root: string;
  job: string;
  /** The file's name, or the folder's path. */
  name: string;
  input: string;
}

const MARKER = '_SUCCESS';

/** `inbox/<job>/<file>` or `inbox/<job>/<folders>/_SUCCESS`. Hidden names are a writer's work in progress. */
export function parseKey(bucket: string, key: string): Drop | undefined {
  if (!key.startsWith(PREFIXES.inbox)) return undefined;
  const [job, ...path] = key.slice(PREFIXES.inbox.length).split('/');
  const parts = path.length > 1 && path.at(-1) === MARKER ? path.slice(0, -1) : path.length === 1 ? path : [];
  if (parts.length === 0 || [job, ...parts].some((part) => /^([._][^=]*)?$|\$folder\$$/.test(part))) return undefined;
  const [root, name] = [`s3://${bucket}`, parts.join('/')];
  return { root, job, name, input: `${root}/${PREFIXES.inbox}${job}/${name}` };
}

/** The keys that an event may mean. LocalStack percent-encodes them, and EventBridge on AWS is reported not to. */
export function possibleKeys(key: string): string[] {
  const decode = (text: string): string | null => new URLSearchParams(`key=${text.replaceAll('&', '%26')}`).get('key');
  return [...new Set([key, decode(key.replaceAll('+', '%2B')), decode(key)])] as string[];
}

/** The drop that an event tells of. There is none if the object was since replaced, which has its own event. */
export async function findDrop({ detail: { bucket, object } }: DropEvent): Promise<Drop | undefined> {
  for (const key of possibleKeys(object.key)) {
    const drop = parseKey(bucket.name, key);
    const stored = drop && (await s3Store.stat(`s3://${bucket.name}/${key}`));
    if (stored && (!object.etag || stored.version.includes(object.etag))) return drop;
  }
  return undefined;
}

/** The same for every delivery of one event. `_SUCCESS` is empty, so its ETag cannot tell two drops apart. */
export function runId(drop: Drop, { detail }: DropEvent, { jobs }: Deployment): string {
  // LocalStack gives every event the same sequencer, so the id of the request that made the object counts too.
  const identity = [drop.input, detail.object.sequencer, detail['request-id'], jobs[drop.job]];
  return createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16);
}

/** Text that sorts drops from oldest to newest. An event's time is only to the second. */
export function dropOrder({ event, started }: Execution): string {
  return [event.time, (event.detail.object.sequencer ?? '').padStart(40, '0'), started].join(' ');
}

export function resultsOf({ root, job, name }: Drop): string {
  return `${root}/${PREFIXES.results}${job}/${name}`;
}
