/** Judges the rows that a model was trained on: each by its tallied votes, or by all trees if none drew from it. */
import { votesOf } from '../../data/model/classes';
import type { ClassifierModel } from '../../data/model/model';
import type { TrainSettings } from './census';
import { classFindings, classJudge, classPlan } from './classes';
import { labelSource } from './columns';
import { OUTLINE } from './examples';
import { FITTED, TALLIED } from './forest';
import type { Scorer } from './judge';
import { MODEL, MODEL_HASH } from './model';
import { loadShard, TABLE } from './plan';
import { VoteRecords } from './votes';

export const trainedScorer: Scorer<TrainSettings> = {
  async plan(run) {
    const [table, { head }] = await Promise.all([TABLE.load(run), FITTED.load(run)]);
    return classPlan(table, head, run.job.settings, labelSource(table, head.label));
  },

  async judge({ run, settings }, shard) {
    const [{ head }, { firstRow, rows }, table, outline] = await Promise.all([
      FITTED.load(run),
      loadShard(run, shard),
      TABLE.load(run),
      OUTLINE.load(run),
    ]);
    const { classes } = outline;
    const kind = new VoteRecords(classes);
    const fill = kind.reader(await kind.fetch(run, await TALLIED.load(run), firstRow, firstRow + rows));
    const byAllTrees =
      outline.rows < table.rows &&
      (await run.once('votes', async () => votesOf((await MODEL.load(run)) as ClassifierModel)));
    return classJudge(head, settings, (batch, rowIds) => {
      const votes = new Float64Array(batch.count * classes);
      if (fill(rowIds, votes) === batch.count || !byAllTrees) return votes;
      const others = byAllTrees(batch);
      for (let at = 0; at < votes.length; at += classes)
        if (Number.isNaN(votes[at])) votes.set(others.subarray(at, at + classes), at);
      return votes;
    });
  },

  async findings({ run, settings }, tally, label) {
    const [{ head, findings }, hash] = await Promise.all([FITTED.load(run), MODEL_HASH.load(run)]);
    const own = classFindings(head, settings, tally, label);
    const warnings = [findings, own].flatMap((part) => part.warnings ?? []);
    return { ...own, ...findings, warnings, model: { hash, kind: head.kind, method: head.method } };
  },
};
