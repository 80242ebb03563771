/**
 * Gives each shard of a stream the history of the rows before it. Every shard is read for its own history. Those are
 * joined in two levels, within groups and then across them, so that no task joins more than about √shards.
 */
import { epochOf } from '../../algorithms/stream/epochs';
import type { Verdict } from '../../data/encoding/roles';
import { storeOf } from '../../data/store/store';
import { judgeMemory } from '../../data/stream/epoch';
import { History, type Kept } from '../../data/stream/history';
import { writeState } from '../../data/stream/state';
import { sourcesOf } from '../../data/tables/sources';
import { outputs, type Run, type Stage, shared } from '../run';
import { labelSource, modelVerdicts, VERDICTS } from './columns';
import { countShards, loadShard, SCAN, scanShard, TABLE } from './plan';
import { RESUMED, STREAM_PLAN } from './stream-plan';

/** The name of the last file that the stream has learned. */
export const LAST_FILE = shared<string | null>('stream-last-file');

async function groupSize(run: Run): Promise<number> {
  return Math.ceil(Math.sqrt(await countShards(run)));
}

async function newHistory(run: Run, firstRow = 0): Promise<History> {
  const { columns, settings } = await STREAM_PLAN.load(run);
  return new History(columns.length, settings, firstRow);
}

/** What was kept of the rows before a shard, as consecutive stretches. */
export async function pastOf(run: Run, shard: number): Promise<Kept[]> {
  const size = await groupSize(run);
  const names = [`before-group/${Math.floor(shard / size)}`, ...(shard % size ? [`before-shard/${shard}`] : [])];
  return Promise.all(names.map((name) => run.read<Kept>(name)));
}

/** The columns' roles in the last row's epoch, or by all the rows if the stream is still warming up. */
async function saveVerdicts(run: Run, history: History): Promise<void> {
  const [table, { columns, sources }] = await Promise.all([TABLE.load(run), STREAM_PLAN.load(run)]);
  const { settings } = run.job;
  const judged = judgeMemory(columns, history.memory(epochOf(history.next).start || history.next));
  const byName = new Map(sources.map(({ name }, i) => [name, judged[i]]));
  const others = modelVerdicts(table, settings, [], labelSource(table, settings.label));
  const verdicts = sourcesOf(table).map(({ name }, i): Verdict => {
    const { role, reason } = byName.get(name) ?? others[i];
    return { role, reason };
  });
  VERDICTS.save(run, verdicts);
}

async function saveState(run: Run, history: History): Promise<void> {
  const { settings, columns, previousFile } = await STREAM_PLAN.load(run);
  const { pieces } = await loadShard(run, (await countShards(run)) - 1);
  const lastFile = pieces.at(-1)?.name ?? previousFile;
  const file = writeState({ settings, columns, kept: history.kept(), lastFile });
  await (await storeOf(run.job.out)).put(`${run.job.out}/state.shardwood`, file);
  LAST_FILE.save(run, lastFile ?? null);
}

const sample: Stage<Kept> = {
  name: 'sample',
  map: {
    ...SCAN,
    async task(task, index) {
      const [{ sources, rowsBefore }, shard] = await Promise.all([
        STREAM_PLAN.load(task.run),
        loadShard(task.run, index),
      ]);
      const history = await newHistory(task.run, rowsBefore + shard.firstRow);
      await scanShard(task, index, sources, (rowIds, batch) => history.add(batch, rowIds.length));
      return history.kept();
    },
  },
};

const past: Stage<Kept> = {
  name: 'past',
  map: {
    count: async (run) => Math.ceil((await countShards(run)) / (await groupSize(run))),
    async task({ run }, group) {
      const size = await groupSize(run);
      const history = await newHistory(run);
      let shard = group * size;
      for await (const kept of outputs(run, sample, shard, shard + size)) {
        if (shard % size) run.write(`before-shard/${shard}`, history.kept());
        history.join(kept);
        shard++;
      }
      return history.kept();
    },
  },
  async reduce({ run }) {
    const history = (await newHistory(run)).join(await RESUMED.load(run));
    let group = 0;
    for await (const kept of outputs(run, past)) {
      run.write(`before-group/${group++}`, history.kept());
      history.join(kept);
    }
    await Promise.all([saveState(run, history), saveVerdicts(run, history)]);
  },
};

export const pastStages: Stage[] = [sample, past];
