/** The stream benchmarks' peers. Each runs on one core, and gives its rows a second. */
import { ROOT } from '../tools/python';
import { json, mavenJar, peersIn, python, WORK } from './harness';

export interface Matrix {
  path: string;
  width: number;
}

/** Where the last peer's scores are. */
export const SCORES = `${WORK}/stream-scores.f64`;

export function matrixOf(table: string): Matrix {
  const path = `${WORK}/stream-matrix.f64`;
  return { path, width: json(python('stream.py', 'matrix', table, path)) };
}

export function halfSpaceTrees({ path, width }: Matrix, rows: number, window: number): number {
  return json(python('stream.py', 'river', path, width, rows, window, SCORES));
}

export function randomCutForest({ path, width }: Matrix, rows: number, sample: number): number {
  const jar = mavenJar('software.amazon.randomcutforest', 'randomcutforest-core', '4.4.0');
  const driver = `${ROOT}/bench/peers/stream-rcf.java`;
  return json(['java', '-XX:+UseSerialGC', '-cp', jar, driver, path, ...[width, rows, sample].map(String), SCORES]);
}

/** NaN if dSalmon, which is compiled on the spot against NumPy 1, does not install or run. */
export function slidingLof({ path, width }: Matrix, rows: number, window: number): number {
  process.env.PIP_CONSTRAINT = `${ROOT}/bench/peers/stream-dsalmon.txt`;
  try {
    return json(peersIn('stream-dsalmon')('stream.py', 'dsalmon', path, width, rows, window));
  } catch {
    return Number.NaN;
  } finally {
    delete process.env.PIP_CONSTRAINT;
  }
}
