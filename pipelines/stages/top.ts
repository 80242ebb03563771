/** The stages that find the cut for `--top`. Without that option they have no tasks. */
import { type Cut, cutBelow, keepTop, type Ranked } from '../../algorithms/top';
import { gather } from '../gather';
import type { Settings } from '../options';
import { type Run, type Stage, shared, type Task } from '../run';
import type { Scorer } from './judge';
import { countShards, scanShard, TABLE } from './plan';
import { scoresBriefly, scoringOf } from './scoring';

const CUT = shared<Cut>('top-cut');

async function needsCut(run: Run): Promise<boolean> {
  const { top = 0 } = run.job.settings;
  return top > 0 && top < (await TABLE.load(run)).rows;
}

export async function cutOf(run: Run): Promise<Cut | undefined> {
  const { top } = run.job.settings;
  if (top === undefined) return undefined;
  return (await needsCut(run)) ? CUT.load(run) : { score: top ? -1 : 2, lastRow: -1 };
}

async function mergeTops(parts: AsyncIterable<Ranked>, { settings: { top = 0 } }: Task): Promise<Ranked> {
  let held: Ranked[] = [];
  let size = 0;
  for await (const part of parts) {
    held.push(part);
    size += part.rows.length;
    if (size > 2 * top) [held, size] = [[keepTop(held, top)], top];
  }
  return keepTop(held, top);
}

export function topStages<S extends Settings>(scorer: Scorer<S>): Stage<Ranked, S>[] {
  const rank: Stage<Ranked, S> = {
    name: 'rank',
    map: {
      count: async (run) => ((await needsCut(run)) ? countShards(run) : 0),
      isBrief: scoresBriefly,
      async task(task, index) {
        const { sources } = await scoringOf(task.run, scorer);
        const judge = await scorer.judge(task, index);
        const parts: Ranked[] = [];
        await scanShard(task, index, sources, (rowIds, batch) => {
          parts.push({ scores: judge(batch, rowIds, () => false).scores, rows: rowIds.slice() });
        });
        return keepTop(parts, task.settings.top ?? 0);
      },
    },
  };
  return [rank, gather('cut', rank, mergeTops, async (top, { run }) => CUT.save(run, cutBelow(top)))];
}
