/**
 * The reductions of PRFITN, each fitted without one fold, and the ones that `auto` compares. Selection repeated by split
 * importance, and extracted features beside the columns, are ours.
 */
import { clamp, orderOf, range } from '../arrays';
import { type Examples, FOLDS, rowsOutside } from '../forest/examples';
import { Grower, type Style } from '../forest/grow';
import { countDense, countFeatures, type Matrix } from '../forest/matrix';
import { runPilot, type Trial } from '../forest/pilot';
import { Random } from '../random';
import { extract } from './extract';
import type { Reduction } from './view';

export type Method = 'none' | 'select' | 'extract' | 'select+extract';

export interface Candidate {
  method: Method;
  reduction: Reduction;
}

export interface FoldJob {
  examples: Examples;
  /** Every feature's evidence, as `countGains` gives it. */
  evidence: Float32Array;
  fold: number;
  seed: number;
  forest: number;
}

/** Up to this many features are all kept: gain is blind to pure interactions, and trees can afford to look. */
export const NARROW = 32;
/** The most sparse features that become columns, and the most cells that they may fill. */
const MOST_SPARSE = 2048;
const MOST_CELLS = 256 << 20;
/** A gain counts if chance would give it about one time in twenty. */
const SIGNIFICANT = 1.645;
const FEWEST_COLUMNS = 8;
const SHRINK = 3;
const EXTRACTION_ROWS = 4096;
const EXTRACTION_CELLS = 2 << 20;

/** The most columns that trees may be given, if the matrix has `rows` rows. */
export function widestView(matrix: Matrix, rows: number): number {
  const sparse = Math.min(MOST_SPARSE, Math.floor(MOST_CELLS / rows));
  return Math.min(countFeatures(matrix), countDense(matrix) + sparse);
}

export function keeping(columns: Int32Array): Reduction {
  return { columns, firstGroup: 0 };
}

/** The features by falling evidence without the fold, and how many of them are significant. */
export function rankFeatures({ evidence, fold }: Pick<FoldJob, 'evidence' | 'fold'>): {
  ranked: Int32Array;
  significant: number;
} {
  const against = new Float32Array(evidence.length / FOLDS).map((_, feature) => -evidence[feature * FOLDS + fold]);
  return { ranked: orderOf(against), significant: against.filter((value) => -value > SIGNIFICANT).length };
}

function extractFrom({ examples, fold, seed }: FoldJob, features: Int32Array): Reduction['projection'] {
  const rows = rowsOutside(examples, fold, EXTRACTION_ROWS);
  const numbers = features.filter((feature) => !examples.matrix.bins.isSet[feature]);
  const inputs = numbers.slice(0, Math.floor(EXTRACTION_CELLS / Math.max(1, rows.length)));
  return extract(examples, rows, inputs, new Random(seed, 'extract', fold));
}

/** The reduction that a user named. Categories cannot be extracted from, so `extract` keeps them. */
export function fitNamed(job: FoldJob, method: 'none' | 'select' | 'extract', widest: number): Candidate {
  const { ranked, significant } = rankFeatures(job);
  if (method === 'none') return { method, reduction: keeping(ranked.filter((feature) => feature < widest)) };
  const selected = ranked.slice(0, clamp(significant, Math.min(NARROW, widest), widest));
  const projection = method === 'extract' ? extractFrom(job, selected) : undefined;
  const columns = projection ? selected.filter((feature) => job.examples.matrix.bins.isSet[feature]) : selected;
  return { method, reduction: { ...keeping(columns), projection } };
}

/** The candidates of `auto`, each with its pilot's trial. Every fold gives the same methods and sizes. */
export function tryReductions(job: FoldJob, style: Style, widest: number): (Candidate & { trial: Trial })[] {
  const { examples, fold, forest } = job;
  const { ranked } = rankFeatures(job);
  const tried: (Candidate & { trial: Trial })[] = [];
  /** Returns the columns by falling importance. */
  const attempt = (method: Method, reduction: Reduction): Int32Array => {
    const grower = new Grower(examples, reduction, fold, forest);
    const importance = new Float64Array(grower.width);
    tried.push({ method, reduction, trial: runPilot(grower, style, job, importance) });
    return orderOf(importance.subarray(0, reduction.columns.length).map((gain) => -gain)).map(
      (i) => reduction.columns[i],
    );
  };
  if (widest < ranked.length) attempt('select', keeping(ranked.slice(0, widest)));
  else attempt('none', keeping(range(widest)));
  const selected = ranked.slice(0, Math.ceil(widest / SHRINK));
  for (let columns = selected; columns.length >= FEWEST_COLUMNS; )
    columns = attempt('select', keeping(columns)).slice(0, Math.ceil(columns.length / SHRINK));
  const projection = extractFrom(job, ranked);
  attempt('select+extract', { ...keeping(selected), projection });
  const categories = selected.filter((feature) => !projection || examples.matrix.bins.isSet[feature]);
  attempt('extract', { ...keeping(categories), projection });
  return tried;
}
