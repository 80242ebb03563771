/**
 * The default method for a stream: a window, and a long memory that a burst cannot fool.
 *
 * The memory gives the distances and relations of `detect`'s ensemble, and the window takes the place of its forest.
 * Of FASTLDVP (Mao Yaqiong et al.) the window keeps only what ranks the strange rows, their neighbour distance: the
 * radius and the dot products rank the ordinary ones, at many times the cost.
 */
import { type Blend, blendRow, emptySignals, fitBlend, type Signals, toUnit } from '../anomaly/blend';
import { fitGeometry } from '../anomaly/calibrate';
import { type Explanation, SignalScorer } from '../anomaly/detector';
import { foldedWidth, folderFor } from '../anomaly/fold';
import { tailThreshold } from '../anomaly/threshold';
import { quantile, range } from '../arrays';
import type { ForestScorer } from '../isolation/score';
import { forEachBlock, type Points, sliceRows } from '../points';
import type { Scale } from '../scale';
import { type StreamMethod, trailOf } from './method';
import { WindowDistance } from './window';

/** A change is lasting when each of this many stretches of the trail shows it… */
const STRETCHES = 4;
/** …in at least this many rows. */
const SHOWN_BY = 2;
/** A threshold from n rows is uncertain, and is raised by this ÷ √n of its height above their median. */
const CAUTION = 8;
/** Rows in time order drift, which the two specialists take for anomalies. They count this many spreads less. */
const DOUBT = 1;

function cautiousThreshold(levels: Float64Array, caution = CAUTION): number {
  const tail = tailThreshold(levels);
  return tail + ((tail - quantile(levels.slice(), 0.5)) * caution) / Math.sqrt(levels.length);
}

/**
 * The threshold of the memory's levels. A burst in the memory would raise it, but lies in at most two stretches of
 * time, so the second lowest of their thresholds is a cap. `times` says when each row came, from 0 up to 1.
 */
function memoryThreshold(levels: Float64Array, times: Float64Array): number {
  const caps = Float64Array.from(range(STRETCHES), (stretch) => {
    const own = levels.filter((_, row) => Math.floor(STRETCHES * times[row]) === stretch);
    return own.length ? cautiousThreshold(own) : Number.POSITIVE_INFINITY;
  });
  return Math.min(cautiousThreshold(levels), caps.sort()[1]);
}

function doubted({ centre, spread }: Scale): Scale {
  return { centre: centre + DOUBT * spread, spread };
}

export class Ensemble implements StreamMethod {
  readonly period = 256;
  readonly reach: number;
  private readonly scorer: SignalScorer;
  private readonly blend: Blend;
  private readonly usualThreshold: number;
  /** The latest levels, each at its row number modulo the length. */
  private readonly trail: Float64Array;
  /** The number of the next row. */
  private next = 0;

  /** `memory` is a sample of the earlier rows, in random order. `ranks` has each one's place in time order. */
  constructor(memory: Points, ranks: Int32Array, noise: ArrayLike<number>, size: number) {
    const width = foldedWidth(memory.width);
    const folder = folderFor(memory.width);
    const window = new WindowDistance(width, size);
    const paths: ForestScorer['paths'] = (block, count, out) => {
      window.slide(folder.block(block, count), count, this.next, out);
      this.next += count;
      // As with a path in a tree, lower is stranger.
      for (let row = 0; row < count; row++) out[row] = -out[row];
    };
    this.scorer = new SignalScorer({ paths }, fitGeometry(memory, noise));
    const signals = this.rehearse(memory, size);
    const blend = fitBlend(signals);
    this.blend = { ...blend, relative: doubted(blend.relative), residual: doubted(blend.residual) };
    const levels = signals.distance.map((_, row) => blendRow(this.blend, signals, row));
    const times = Float64Array.from(ranks.subarray(-levels.length), (rank) => rank / ranks.length);
    this.usualThreshold = memoryThreshold(levels, times);
    window.clear();
    this.trail = new Float64Array(trailOf(size)).fill(Number.NEGATIVE_INFINITY);
    this.reach = size + this.trail.length;
  }

  levels(block: Float32Array, count: number, first: number, out: Float64Array): void {
    const { scorer, blend, trail } = this;
    this.next = first;
    scorer.score(block, count);
    for (let row = 0, at = first % trail.length; row < count; row++, at = at + 1 === trail.length ? 0 : at + 1) {
      out[row] = blendRow(blend, scorer.signals, row);
      trail[at] = out[row];
    }
  }

  /** The memory's threshold, unless rows have passed it all along the trail: then that is the new normal. */
  threshold(): number {
    const { trail, usualThreshold } = this;
    if (this.next < this.reach) return usualThreshold;
    const stretches: Float64Array[] = [];
    for (let i = 0, length = Math.floor(trail.length / STRETCHES); i < STRETCHES; i++) {
      const stretch = new Float64Array(length);
      let passed = 0;
      for (let row = 0; row < length; row++) {
        stretch[row] = trail[(this.next - 1 - i * length - row) % trail.length];
        if (stretch[row] > usualThreshold) passed++;
      }
      if (passed < SHOWN_BY) return usualThreshold;
      stretches.push(stretch);
    }
    // The lowest is the one that a burst has not raised. Being the lowest of several, it needs more caution.
    const lowest = Math.min(...stretches.map((stretch) => cautiousThreshold(stretch, STRETCHES * CAUTION)));
    return Math.max(usualThreshold, lowest);
  }

  toScore(level: number): number {
    return toUnit(level);
  }

  explain(block: Float32Array, row: number): Explanation {
    return this.scorer.explain(block, row);
  }

  /** The signals of the memory's rows, played as a stream. No row meets itself in the window. */
  private rehearse(memory: Points, size: number): Signals {
    const lead = Math.min(size, memory.rows >> 1);
    const signals = emptySignals(memory.rows - lead);
    forEachBlock(sliceRows(memory, 0, lead), (block, _, count) => this.scorer.score(block, count));
    forEachBlock(sliceRows(memory, lead, memory.rows), (block, start, count) => {
      this.scorer.score(block, count);
      for (const name of Object.keys(signals) as (keyof Signals)[])
        signals[name].set(this.scorer.signals[name].subarray(0, count), start);
    });
    return signals;
  }
}
