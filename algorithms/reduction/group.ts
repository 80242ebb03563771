/**
 * FGSIT, from Mao and Geng's PRFITN. A group Q starts with the column of highest gain, and takes the column x of highest
 * λ·I(x;Y) + Σ over s in Q of [I(s;Y|x) − I(s;Y)], until it holds half of them. The formula is reconstructed, with
 * λ = 1. We depart from it in grouping only the strongest columns, on a sample of rows; weaker ones join the rest.
 */
import { range } from '../arrays';
import { binsOf } from '../forest/bins';
import { type Examples, rowsOutside } from '../forest/examples';
import { columnOf } from '../forest/matrix';
import { coarsen, information } from './gain';
import type { Reduction } from './view';

const MOST_COLUMNS = 128;
const MOST_ROWS = 1024;
const LEVELS = 5;

/** The first group, in the order of its choice. `columns` hold levels below LEVELS. */
export function firstGroup(columns: Uint8Array[], labels: Uint16Array, classes: number): number[] {
  const counts = new Int32Array(LEVELS * LEVELS * classes);
  const jointGain = (a: Uint8Array, b: Uint8Array): number => {
    counts.fill(0);
    for (let row = 0; row < labels.length; row++) counts[(a[row] * LEVELS + b[row]) * classes + labels[row]]++;
    return information(counts, LEVELS * LEVELS, classes).total;
  };
  const gains = columns.map((column) => jointGain(column, column));
  const scores = [...gains];
  const rest = new Set(range(columns.length));
  const chosen: number[] = [];
  while (2 * chosen.length < columns.length) {
    const next = [...rest].reduce((best, x) => (scores[x] > scores[best] ? x : best));
    chosen.push(next);
    rest.delete(next);
    // By the chain rule, I(s;Y|x) = I(s,x;Y) − I(x;Y).
    for (const x of rest) scores[x] += jointGain(columns[next], columns[x]) - gains[x] - gains[next];
  }
  return chosen;
}

/** Puts a reduction's first group at the front of its columns, which must be the strongest first. */
export function groupColumns(examples: Examples, reduction: Reduction, fold: number): Reduction {
  const { matrix, labels, weights } = examples;
  const rows = rowsOutside(examples, fold, MOST_ROWS);
  const [levelOf, spare] = [new Uint8Array(256), new Uint8Array(matrix.rows)];
  const columns = Array.from(reduction.columns.subarray(0, MOST_COLUMNS), (feature) => {
    coarsen(binsOf(matrix.bins, feature), LEVELS - 1, levelOf);
    const column = columnOf(matrix, feature, spare);
    return new Uint8Array(rows.length).map((_, i) => levelOf[column[rows[i]]]);
  });
  const first = new Set(
    firstGroup(
      columns,
      Uint16Array.from(rows, (row) => labels[row]),
      weights.length,
    ),
  );
  const order = [...first, ...range(reduction.columns.length).filter((i) => !first.has(i))];
  return { ...reduction, columns: Int32Array.from(order, (i) => reduction.columns[i]), firstGroup: first.size };
}
