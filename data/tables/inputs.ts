/** Turns the paths that a user names into an ordered list of files. */
import { dirname, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { counted, InputError, quotedList } from '../errors';
import { LIMITS } from '../limits';
import { isRemote, type StoredFile, storeOf } from '../store/store';

export interface InputFile extends StoredFile {
  /** The path below the input root. */
  name: string;
}

export interface Inputs {
  files: InputFile[];
  warnings: string[];
}

/** What is taken from a folder: a table's extension, or none, as Hive writes. */
const TABLE_NAME = /(^[^.]*|\.(parquet|parq|pq|csv|tsv|tab|txt|data|jsonl|ndjson|json|svmlight|libsvm|svm))(\.gz)?$/i;
const NOTES_NAME = /^(readme|licen[cs]e|notice)(\.|$)/i;
/** Spark's and Hadoop's markers and checksums, and the lock files of spreadsheets. */
const MARKER = /(^|\/)([._][^/=]*(\/|$)|~\$)|\$folder\$$/;

/** An absolute location with forward slashes and no trailing one. */
export function absolute(location: string): string {
  return isRemote(location) ? location.replace(/\/+$/, '') : resolve(location).replaceAll(sep, '/');
}

export function baseName(location: string): string {
  return location.slice(location.lastIndexOf('/') + 1);
}

function below(folder: string, location: string): string {
  return location.slice(folder.length).replace(/^\//, '');
}

function commonFolder(folders: string[]): string {
  return folders.reduce((common, folder) => {
    let shared = common;
    while (!`${folder}/`.startsWith(`${shared}/`) && dirname(shared) !== shared) shared = dirname(shared);
    return shared;
  });
}

/** A test for what runs have written among `files`, so that results are never read back as input. */
function resultTest(files: StoredFile[]): (location: string) => boolean {
  const own =
    /\/(rows\/part-\d+\.parquet|alerts\.parquet|summary\.json|error\.json|report\.html|(model|state)\.shardwood)$/;
  const locations = new Set(files.map((file) => file.location));
  return (location) => {
    const folder = location.replace(own, '');
    if (folder === location) return false;
    return (
      location.endsWith('/error.json') ||
      ['summary.json', 'rows/part-00000.parquet'].every((name) => locations.has(`${folder}/${name}`))
    );
  };
}

async function expand(input: string, warnings: string[]): Promise<{ root: string; files: StoredFile[] }> {
  const store = await storeOf(input);
  const single = await store.stat(input);
  if (single?.size === 0) throw new InputError(`${input} is empty.`);
  if (single) return { root: dirname(input), files: [single] };
  let root = input;
  let listed = await store.list(root);
  let matches = (_name: string): boolean => true;
  const wildcard = input.split('/').findIndex((part) => /[*?[{]/.test(part));
  if (listed.length === 0 && wildcard >= 0) {
    root = input.split('/').slice(0, wildcard).join('/');
    const pattern = below(root, input);
    matches = picomatch([pattern, `${pattern}/**`]);
    listed = await store.list(root, pattern);
  }
  const isResult = resultTest(listed);
  const found = listed.filter(({ location, size }) => {
    const name = below(root, location);
    return size > 0 && !MARKER.test(name) && matches(name) && !isResult(location);
  });
  const isTable = ({ location }: StoredFile): boolean =>
    TABLE_NAME.test(baseName(location)) && !NOTES_NAME.test(baseName(location));
  const others = found.filter((file) => !isTable(file)).map((file) => below(root, file.location));
  const files = found.filter(isTable).sort((a, b) => (a.location < b.location ? -1 : 1));
  if (files.length === 0) {
    const seen = others.length
      ? ` It has only ${quotedList(others)}; name a file itself to read it whatever its extension.`
      : '';
    throw new InputError(`${input}: there is no such file, and no folder or match with a table in it.${seen}`);
  }
  if (others.length) warnings.push(`Skipped files that are not tables: ${quotedList(others)}.`);
  return { root, files };
}

/** `inputs` are absolute. Files keep the order of the inputs, and those of a folder or glob are sorted by path. */
export async function listInputs(inputs: string[]): Promise<Inputs> {
  const warnings: string[] = [];
  const roots: string[] = [];
  const files = new Map<string, StoredFile>();
  for (const input of inputs) {
    const expanded = await expand(input, warnings);
    roots.push(expanded.root);
    for (const file of expanded.files) files.set(file.location, file);
  }
  if (files.size > LIMITS.files) {
    throw new InputError(
      `The input has ${counted(files.size)} files, and the limit is ${counted(LIMITS.files)}. Join small files, or split the job.`,
    );
  }
  const root = commonFolder(roots);
  const nameOf = (location: string): string => (location.startsWith(root) ? below(root, location) : location);
  return { files: [...files.values()].map((file) => ({ ...file, name: nameOf(file.location) })), warnings };
}
