import { concat, select } from './arrays';

/** Scored rows, in the order of their row numbers. */
export interface Ranked {
  scores: Float64Array;
  rows: Float64Array;
}

/** A row is among the top when its score is above `score`, or equal to it in a row up to `lastRow`. */
export interface Cut {
  score: number;
  lastRow: number;
}

/** The `count` highest rows of consecutive parts. Of rows that tie, the earlier are kept. */
export function keepTop(parts: Ranked[], count: number): Ranked {
  const scores = concat(
    Float64Array,
    parts.map((part) => part.scores),
  );
  const rows = concat(
    Float64Array,
    parts.map((part) => part.rows),
  );
  if (scores.length <= count) return { scores, rows };
  const lowest = select(scores.slice(), scores.length - count);
  let ties = scores.reduce((left, score) => left - Number(score > lowest), count);
  let kept = 0;
  for (let i = 0; i < scores.length; i++) {
    if (scores[i] < lowest || (scores[i] === lowest && ties-- <= 0)) continue;
    scores[kept] = scores[i];
    rows[kept++] = rows[i];
  }
  return { scores: scores.slice(0, count), rows: rows.slice(0, count) };
}

/** The cut that just these rows pass. */
export function cutBelow({ scores, rows }: Ranked): Cut {
  const score = scores.reduce((a, b) => Math.min(a, b), Number.MAX_VALUE);
  return { score, lastRow: rows[scores.lastIndexOf(score)] ?? -1 };
}

export function passes(cut: Cut, score: number, row: number): boolean {
  return score > cut.score || (score === cut.score && row <= cut.lastRow);
}
