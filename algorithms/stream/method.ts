import type { Explanation } from '../anomaly/detector';

export const STREAM_METHODS = ['ensemble', 'ldvp'] as const;
export type MethodName = (typeof STREAM_METHODS)[number];

/** The least and the most rows in a window. LDVP keeps a distance for each pair of them. */
export const WINDOWS = { least: 10, usual: 1000, most: { ensemble: 100_000, ldvp: 10_000 } } as const;

/** No method's `period` is longer. */
const LONGEST_PERIOD = 1024;
const SHORTEST_TRAIL = 400;

/** How many of the latest scores a threshold may depend on. */
export function trailOf(window: number): number {
  return Math.max(window, SHORTEST_TRAIL);
}

/** How many of the latest rows are enough to bring a new method to the state of one that saw them all. */
export function recentRows(window: number): number {
  return window + trailOf(window) + LONGEST_PERIOD;
}

/** Scores one epoch's rows, in order. A level is a score before it is mapped to 0..1. */
export interface StreamMethod {
  /** The threshold is renewed when an epoch starts, and at each multiple of this many rows. */
  readonly period: number;
  /** How many rows must have gone by for `threshold` and the next levels to be right. */
  readonly reach: number;
  /** Scores and learns a block of rows. `first` is the stream's number for the first of them. */
  levels(block: Float32Array, count: number, first: number, out: Float64Array): void;
  /** The level above which the coming rows are flagged. */
  threshold(): number;
  toScore(level: number): number;
  /** Explains a row of the block last scored. */
  explain(block: Float32Array, row: number): Explanation;
}
