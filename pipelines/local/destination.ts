/**
 * The folder that a user names for results. A run works elsewhere and moves its results in only when they are whole,
 * so a failure never harms an earlier result. Files that no run wrote are never touched.
 */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { InputError, messageOf } from '../../data/errors';
import { mapLimited } from '../../data/parallel';
import { isRemote, storeOf } from '../../data/store/store';
import { absolute } from '../../data/tables/inputs';
import { errorReport } from '../summary';

/** summary.json is the proof that the others are ours, so it is the first to come and the last to go. */
const RESULT_FILES = [
  'summary.json',
  'alerts.parquet',
  'model.shardwood',
  'state.shardwood',
  'report.html',
  'error.json',
  '_SUCCESS',
];
const STAGING = /^\.shardwood-(\d+)-/;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}

/**
 * Swaps a whole result for the earlier one. Several files cannot change in one step, so this can be called again after
 * a kill at any point. Nothing is renamed over another file, which would wait for the disk.
 */
function moveIn(staging: string, out: string): void {
  const names = [...RESULT_FILES.slice(0, -1), 'rows', '_SUCCESS'];
  const move = (from: string, to: string): void => {
    if (existsSync(from)) renameSync(from, to);
  };
  if (existsSync(`${staging}/result/summary.json`))
    for (const name of [...names].reverse()) move(`${out}/${name}`, `${staging}/earlier-${name}`);
  for (const name of names) move(`${staging}/result/${name}`, `${out}/${name}`);
}

/** The working folders of runs that were killed. */
function abandonedIn(parent: string): string[] {
  return readdirSync(parent)
    .filter((name) => STAGING.test(name) && !isAlive(Number(STAGING.exec(name)?.[1])))
    .map((name) => `${parent}/${name}`);
}

/** Finishes the move of a run that was killed during it, and returns whether there was one. */
function finishMove(out: string): boolean {
  if (isRemote(out) || !existsSync(`${out}/.`) || existsSync(`${out}/_SUCCESS`)) return false;
  const staging = abandonedIn(out).find((folder) => existsSync(`${folder}/result/_SUCCESS`));
  if (!staging) return false;
  moveIn(staging, out);
  removeFolder(staging);
  return true;
}

export class Destination {
  private constructor(
    readonly out: string,
    /** A local folder of the run's own, on the same disk as a local `out`. */
    readonly staging: string,
    /** The result files that are there already. */
    private readonly earlier: string[],
  ) {}

  /** `reads` are the run's inputs and model, which it must not replace. */
  static async open(out: string, reads: string[], overwrite = false): Promise<Destination> {
    const found = await findEarlier(out);
    const earlier = finishMove(out) ? await findEarlier(out) : found;
    if (earlier.includes(`${out}/_SUCCESS`) && !overwrite) {
      throw new InputError(`${out} already holds a result. Replace it with --overwrite, or name another folder.`);
    }
    const replaced = reads.find(
      (read) => earlier.includes(read) || (earlier.length && `${read}/`.startsWith(`${out}/rows/`)),
    );
    if (replaced)
      throw new InputError(
        `The result would replace ${replaced}, which this run reads. Name another folder with --out.`,
      );
    const parent = isRemote(out) ? absolute(tmpdir()) : out;
    try {
      mkdirSync(parent, { recursive: true });
      abandonedIn(parent).forEach(removeFolder);
      return new Destination(out, absolute(mkdtempSync(`${parent}/.shardwood-${process.pid}-`)), earlier);
    } catch (error) {
      throw new InputError(`${parent} cannot be used as a folder for results: ${messageOf(error)}.`);
    }
  }

  /** Where the run writes its results first. */
  get result(): string {
    return `${this.staging}/result`;
  }

  async commit(): Promise<void> {
    if (isRemote(this.out)) return this.upload();
    writeFileSync(`${this.result}/_SUCCESS`, '');
    moveIn(this.staging, this.out);
  }

  /** Leaves error.json, unless an earlier result stands. */
  async fail(error: Error): Promise<void> {
    const store = await storeOf(this.out);
    if (!(await store.stat(`${this.out}/_SUCCESS`))) await store.put(`${this.out}/error.json`, errorReport(error));
  }

  private async upload(): Promise<void> {
    const { out, result } = this;
    const [local, remote] = await Promise.all([storeOf(result), storeOf(out)]);
    const names = (await local.list(result))
      .map(({ location }) => location.slice(result.length))
      .filter((name) => name !== '/summary.json');
    await remote.remove(this.earlier.filter((location) => location === `${out}/_SUCCESS`));
    await remote.putFile(`${out}/summary.json`, `${result}/summary.json`);
    await mapLimited(names, 4, (name) => remote.putFile(out + name, result + name));
    const written = new Set([...names, '/summary.json'].map((name) => out + name));
    await remote.remove(this.earlier.filter((location) => !written.has(location)));
    await remote.put(`${out}/_SUCCESS`, '');
  }
}

/** The result files in a folder. Refuses it if something of the user's has the name of one. */
async function findEarlier(out: string): Promise<string[]> {
  const store = await storeOf(out);
  const named = await Promise.all(RESULT_FILES.map((name) => store.stat(`${out}/${name}`)));
  const [summary, error] = await Promise.all(
    [named[0], named[RESULT_FILES.indexOf('error.json')]].map(async (file) => {
      return (
        Boolean(file?.size) &&
        Buffer.from(await store.get(file?.location as string, [0, 64])).includes('"tool": "shardwood"')
      );
    }),
  );
  const files = named.filter((file) => file !== undefined).map(({ location }) => location);
  const parts = (await store.list(`${out}/rows`)).map(({ location }) => location);
  const others = isRemote(out)
    ? []
    : [...RESULT_FILES, 'rows']
        .map((name) => `${out}/${name}`)
        .filter((path) => existsSync(path) && !files.includes(path));
  const foreign = [
    ...files.filter((location) => !(location.endsWith('/error.json') ? error : summary)),
    ...parts.filter((location) => !summary || !/^\/rows\/part-\d+\.parquet$/.test(location.slice(out.length))),
    ...others.filter((path) => !(summary && path.endsWith('/rows'))),
  ];
  if (foreign.length)
    throw new InputError(
      `${foreign[0]} is in the way of the result, and Shardwood did not write it. Move it, or name another folder with --out.`,
    );
  return [...files, ...parts];
}
