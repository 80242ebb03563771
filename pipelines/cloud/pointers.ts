/** The objects that name a job's latest results. A slow older run never moves one back. */
import { range } from '../../algorithms/arrays';
import { InputError, quoted } from '../../data/errors';
import { s3Store } from '../../data/store/s3';
import { partName } from '../stages/score';
import type { Summary } from '../summary';
import type { CloudJob } from './context';
import { type Drop, resultsOf } from './drop';
import { PREFIXES } from './protocol';
import { readRecord, updateRecord, updateText } from './records';

interface Pointer {
  run: string;
  order: string;
  results: string;
}

interface ResultPointer extends Pointer {
  parts: number;
}

interface ModelPointer extends Pointer {
  model: string;
}

export function modelsOf(root: string, job: string): string {
  return `${root}/${PREFIXES.models}${job}`;
}

function advance<T extends Pointer>(location: string, pointer: T): Promise<T> {
  return updateRecord<T>(location, (held) => (held && held.order >= pointer.order ? undefined : pointer));
}

/** The drop's name is escaped as Hive escapes a partition's value. */
function manifestOf({ root, job, name }: Drop): string {
  const escaped = name.replace(/[\p{ASCII}]/gu, (char) =>
    /[\p{Cc}"#%'*/:=?\\{[\]^]/u.test(char)
      ? `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`
      : char,
  );
  return `${root}/${PREFIXES.tables}${job}/drop=${escaped}/symlink.txt`;
}

export async function movePointers({ drop, run, order, out }: CloudJob, summary: Summary): Promise<void> {
  const pointer = { run, order, results: out };
  const latest = `${resultsOf(drop)}/latest.json`;
  await advance<ResultPointer>(latest, { ...pointer, parts: summary.shards });
  // The manifest is written from whatever the pointer then says, so two runs that race end on the same one.
  await updateText(manifestOf(drop), async () => {
    const { results, parts } = (await readRecord<ResultPointer>(latest)) as ResultPointer;
    return Array.from(range(parts), (part) => `${results}/${partName(part, parts)}\n`).join('');
  });
  if (!(await s3Store.stat(`${out}/model.shardwood`))) return;
  // A copy, since results may expire.
  const model = `${modelsOf(drop.root, drop.job)}/${run}.shardwood`;
  await s3Store.put(model, await s3Store.get(`${out}/model.shardwood`));
  await advance<ModelPointer>(`${modelsOf(drop.root, drop.job)}/latest.json`, { ...pointer, model });
}

export async function latestModel(root: string, job: string): Promise<string> {
  const pointer = await readRecord<ModelPointer>(`${modelsOf(root, job)}/latest.json`);
  if (pointer) return pointer.model;
  throw new InputError(
    `The job ${quoted(job)} has not made a model yet. Drop a table in ${PREFIXES.inbox}${job}/ first.`,
  );
}
