/**
 * Frobenius extraction, the second step of DRIGFN in Mao and Geng's PRFITN. For orthonormal W it minimises
 *
 *     L(W, V) = ‖X − X W Wᵀ‖² + α ‖Y − X W V‖² + β ‖V‖²
 *
 * which is the information lost, the classification error and the overfitting. The formula is reconstructed from the
 * paper's prose. V has a ridge solution, and W takes projected gradient steps with backtracking, so L never rises.
 *
 * We depart from it in three ways. X holds ranks, which no outlier can bend. The linear SVM's planes join the principal
 * components in the first W, since gradient steps alone are slow to find them. The class scores X W V are features too.
 */
import { Matrix as Square, solve } from 'ml-matrix';
import { concat, orderOf, range } from '../arrays';
import { countClasses, type Examples } from '../forest/examples';
import type { Random } from '../random';
import { Dense } from './dense';
import { type Projection, writeRanks } from './view';

const COMPONENTS = 4;
const MOST_CLASSES = 32;
const POWER_STEPS = 4;
const ALPHA = 10;
/** β / α, and the SVM's 1 / 2C, for rows whose mean squared length is 1. */
const RIDGE = 0.25;
const MOST_ROUNDS = 6;
const MOST_HALVINGS = 6;
const SETTLED = 1e-3;
/** The bins that one standard deviation of an extracted feature spans. */
const BINS_A_DEVIATION = 36;

type Vectors = Float32Array[];

function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

function addTo(target: Float32Array, factor: number, source: Float32Array): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * source[i];
}

function scaled(vector: Float32Array, factor: number): Float32Array {
  const result = new Float32Array(vector.length);
  addTo(result, factor, vector);
  return result;
}

/** `start` + Σ factors[i] · vectors[i]. */
function mix(start: Float32Array, factors: ArrayLike<number>, vectors: Vectors): Float32Array {
  const result = start.slice();
  for (let i = 0; i < vectors.length; i++) addTo(result, factors[i], vectors[i]);
  return result;
}

/** Gram–Schmidt. A vector that adds no direction is dropped. */
function orthonormal(vectors: Vectors): Vectors {
  const basis: Vectors = [];
  for (const vector of vectors) {
    const rest = vector.slice();
    for (const other of basis) addTo(rest, -dot(rest, other), other);
    if (dot(rest, rest) > 1e-6 * dot(vector, vector)) basis.push(scaled(rest, 1 / Math.sqrt(dot(rest, rest))));
  }
  return basis;
}

function times(matrix: Dense, vectors: Vectors): Vectors {
  const all = matrix.times(concat(Float32Array, vectors));
  return vectors.map((_, i) => all.subarray(i * matrix.rows, (i + 1) * matrix.rows));
}

/** X, its transpose, and the centred columns of Y. `energy` is ‖X‖². */
export interface Problem {
  x: Dense;
  transposed: Dense;
  y: Vectors;
  energy: number;
}

export interface Solution {
  w: Vectors;
  /** X W */
  z: Vectors;
  /** V, by class. */
  v: number[][];
  residuals: Vectors;
  loss: number;
}

/** The best V for this W, and their L. */
function settle({ x, y, energy }: Problem, w: Vectors): Solution {
  const z = times(x, w);
  const gram = z.map((a, i) => z.map((b, j) => dot(a, b) + (i === j ? RIDGE : 0)));
  const cross = z.map((a) => y.map((b) => dot(a, b)));
  const v = solve(new Square(gram), new Square(cross)).transpose().to2DArray();
  const residuals = y.map((own, c) =>
    mix(
      own,
      v[c].map((factor) => -factor),
      z,
    ),
  );
  const squares = (vectors: Vectors): number => vectors.reduce((total, own) => total + dot(own, own), 0);
  const size = v.flat().reduce((total, factor) => total + factor * factor, 0);
  return { w, z, v, residuals, loss: energy - squares(z) + ALPHA * (squares(residuals) + RIDGE * size) };
}

/** Every solution on the way from `start`, the best last. */
export function minimise(problem: Problem, start: Vectors): Solution[] {
  const path = [settle(problem, start)];
  let step = 1 / problem.energy;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { w, z, v, residuals, loss } = path[round];
    const pulls = z.map((own, k) =>
      mix(
        own,
        v.map((factors) => ALPHA * factors[k]),
        residuals,
      ),
    );
    const descent = times(problem.transposed, pulls);
    for (let halving = 0; halving < MOST_HALVINGS && path.length === round + 1; halving++) {
      const moved = orthonormal(w.map((own, k) => mix(own, [step], [descent[k]])));
      const next = moved.length === w.length ? settle(problem, moved) : undefined;
      if (next && next.loss < loss) path.push(next);
      step *= next && next.loss < loss ? 2 : 0.25;
    }
    if (path.length === round + 1 || loss - path[round + 1].loss < SETTLED * loss) break;
  }
  return path;
}

/** The problem for some rows and features, the first W, and what one step of rank is in X. */
export function pose(
  { matrix, labels, weights }: Examples,
  rows: Int32Array,
  inputs: Int32Array,
  random: Random,
): { problem: Problem; start: Vectors; unit: number } {
  const own = Uint16Array.from(rows, (row) => labels[row]);
  const counts = countClasses(own, weights.length);
  const classes = [...orderOf(counts).reverse()].slice(0, counts.length === 2 ? 1 : MOST_CLASSES);
  const x = new Dense(rows.length, inputs.length, classes.length + COMPONENTS);
  const transposed = new Dense(inputs.length, rows.length, classes.length + COMPONENTS);
  const { cells } = transposed;
  writeRanks(matrix, inputs, rows, cells, transposed.length);
  const unit = Math.sqrt(rows.length / (dot(cells, cells) || 1));
  for (let j = 0; j < inputs.length; j++) {
    for (let i = 0, at = j * x.rows; i < rows.length; i++, at++) {
      cells[at] *= unit;
      x.cells[i * x.length + j] = cells[at];
    }
  }
  const byRow = (value: (label: number) => number): Float32Array =>
    new Float32Array(x.rows).map((_, i) => (i < own.length ? value(own[i]) : 0));
  const y = classes.map((c) => byRow((label) => Number(label === c) - counts[c] / own.length));
  const planes = classes.map((c) =>
    x.separate(
      byRow((label) => (label === c ? 1 : -1)),
      RIDGE,
      random,
    ),
  );
  let components = Array.from(
    range(COMPONENTS),
    (): Float32Array => new Float32Array(x.length).map(() => random.unit() - 0.5),
  );
  for (let step = 0; step < POWER_STEPS; step++) components = orthonormal(times(transposed, times(x, components)));
  return { problem: { x, transposed, y, energy: rows.length }, start: orthonormal([...components, ...planes]), unit };
}

/** The class scores and the principal directions of the solution. Nothing, if the inputs do not vary. */
export function extract(
  examples: Examples,
  rows: Int32Array,
  inputs: Int32Array,
  random: Random,
): Projection | undefined {
  if (rows.length === 0 || inputs.length === 0) return undefined;
  const { problem, start, unit } = pose(examples, rows, inputs, random);
  if (start.length === 0) return undefined;
  const { x } = problem;
  const { w, v } = minimise(problem, start).at(-1) as Solution;
  const directions = [...v.map((factors) => mix(new Float32Array(x.length), factors, w)), ...w.slice(0, COMPONENTS)];
  const weights = times(x, directions).map((values, k) =>
    scaled(directions[k], (unit * BINS_A_DEVIATION) / (Math.sqrt(dot(values, values) / rows.length) || 1)),
  );
  return { inputs, weights: concat(Float32Array, weights) };
}
