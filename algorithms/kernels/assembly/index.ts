export * from './columns';
export { nearestByGroup, quantize } from './distance';
export { centreColumn, invert, meanWithin, pairDistances, radiusOf } from './fit';
export * from './forest';
export { markCuts, sumTrees } from './isolation';
export { fillMissing, residuals } from './relations';
export { scaleColumn } from './scale';
export * from './stream';
