/**
 * Scores and alarms from FASTLDVP's values. The paper's outliers are the rows below the steepest step of the sorted
 * values (reconstructed). We add a ranking of the isolated rows, whose values are all 0, by their neighbour distance,
 * and a test that the step is real, so that a clean window has no outliers.
 */
import type { Explanation } from '../anomaly/detector';
import { type Folder, foldedWidth, folderFor } from '../anomaly/fold';
import { clamp } from '../arrays';
import { BLOCK } from '../kernels/layout';
import { LdvpWindow } from './ldvp';
import type { StreamMethod } from './method';

/** Whole steps to a scaled unit. */
const STEPS = 256;
const FARTHEST = 128 * STEPS;
/** Added to both distances of a ratio, so that a tiny step among duplicates is not infinitely strange. */
const SOFTENING = 0.5 * STEPS;
/** A real step is this high: a third more distance, or a third of the window in density. */
const REAL_STEP = 0.3;
/** At most this share of a window can be outliers. */
const MOST_OUTLIERS = 0.05;

/** The level above which a row lies past the steepest real step. With no such step, it must make one. */
export function outlierCut(levels: Float64Array): number {
  const sorted = levels.toSorted();
  let below = sorted.length - 1;
  let steepest = REAL_STEP;
  for (let i = sorted.length - 2; i >= Math.floor((1 - MOST_OUTLIERS) * sorted.length) - 1; i--) {
    if (sorted[i + 1] - sorted[i] <= steepest) continue;
    steepest = sorted[i + 1] - sorted[i];
    below = i;
  }
  return sorted[below] + REAL_STEP;
}

export class Ldvp implements StreamMethod {
  readonly period = 1024;
  private readonly window: LdvpWindow;
  private readonly folder: Folder;
  private readonly point: Float64Array;

  /** `reach` is the size of the window. */
  constructor(
    width: number,
    readonly reach: number,
  ) {
    this.point = new Float64Array(foldedWidth(width));
    this.folder = folderFor(width);
    this.window = new LdvpWindow(this.point.length, reach);
  }

  levels(block: Float32Array, count: number, _first: number, out: Float64Array): void {
    const { window, point } = this;
    const folded = this.folder.block(block, count);
    for (let row = 0; row < count; row++) {
      for (let f = 0; f < point.length; f++)
        point[f] = clamp(Math.round(STEPS * folded[f * BLOCK + row]) || 0, -FARTHEST, FARTHEST);
      window.slide(point);
      out[row] = this.level(window.newest);
    }
  }

  threshold(): number {
    return outlierCut(new Float64Array(this.window.rows).map((_, slot) => this.level(slot)));
  }

  toScore(level: number): number {
    return 0.5 + (0.5 * level) / (Math.abs(level) + 1);
  }

  /** Blames each feature for its distance from the median. */
  explain(block: Float32Array, row: number): Explanation {
    const values = new Float64Array(block.length / BLOCK).map((_, f) => block[f * BLOCK + row] || 0);
    return { blame: values.map((value) => value * value) };
  }

  /** Below 0 for a row with a neighbourhood, and above 0 for an isolated one. */
  private level(slot: number): number {
    const { window } = this;
    const density = window.value(slot);
    if (density > 0) return -density / window.rows;
    return Math.log((Math.sqrt(window.fourth(slot)) + SOFTENING) / (Math.sqrt(window.radius) + SOFTENING));
  }
}
