/** Completes a detector from its forest and the sample: the ensemble's other parts, their blend and the threshold. */
import { clamp } from '../arrays';
import { ForestScorer } from '../isolation/score';
import type { IsolationForest } from '../isolation/tree';
import { forEachBlock, type Points, sliceRows } from '../points';
import { blendRow, emptySignals, fitBlend, type Signals, toUnit } from './blend';
import { AnomalyScorer, type Detector, type Geometry, SignalScorer } from './detector';
import { foldedWidth, folderFor } from './fold';
import { fitNeighbours, REFERENCES } from './neighbours';
import { applyRelations, fitRelations } from './relations';
import { rateThreshold, tailThreshold } from './threshold';

const BLEND_ROWS = 8192;

/** `sample` is in random order, so its first rows are a sample too. */
export function fitGeometry(sample: Points, floors: ArrayLike<number>): Geometry {
  const width = foldedWidth(sample.width);
  const points = folderFor(sample.width).points(
    sliceRows(sample, 0, clamp(Math.floor(5e7 / (width * width)), 2048, 4096)),
  );
  const relations = fitRelations(points, width === sample.width ? floors : new Float64Array(width));
  return { relations, neighbours: fitNeighbours(applyRelations(relations, sliceRows(points, 0, REFERENCES)).filled) };
}

function signalsOf(forest: IsolationForest, geometry: Geometry, points: Points): Signals {
  const scorer = new SignalScorer(new ForestScorer(forest), geometry);
  const signals = emptySignals(points.rows);
  forEachBlock(points, (block, start, count) => {
    scorer.score(block, count);
    for (const name of Object.keys(signals) as (keyof Signals)[]) {
      signals[name].set(scorer.signals[name].subarray(0, count), start);
    }
  });
  return signals;
}

/** Without a geometry the detector is the forest alone. Without a rate the threshold comes from the tail. */
export function calibrate(
  forest: IsolationForest,
  geometry: Geometry | undefined,
  sample: Points,
  rate?: number,
): Detector {
  const head = sliceRows(sample, 0, BLEND_ROWS);
  const signals = geometry && signalsOf(forest, geometry, head);
  const ensemble = signals && { ...geometry, blend: fitBlend(signals) };
  if (ensemble && rate === undefined) {
    const levels = signals.forest.map((_, row) => blendRow(ensemble.blend, signals, row));
    return { forest, ensemble, threshold: toUnit(tailThreshold(levels)) };
  }
  const scorer = new AnomalyScorer({ forest, ensemble });
  // A small rate rests on the few highest scores, so it takes the whole sample.
  const points = rate === undefined ? head : sample;
  const levels = new Float64Array(points.rows);
  forEachBlock(points, (block, start, count) => scorer.levels(block, count, levels.subarray(start)));
  const level = rate === undefined ? tailThreshold(levels) : rateThreshold(levels, rate);
  return { forest, ensemble, threshold: Math.min(1, scorer.toScore(level)) };
}
