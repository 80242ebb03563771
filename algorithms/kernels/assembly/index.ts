export { nearestByGroup, quantize } from './distance';
export * from './forest';
export { markCuts, sumTrees } from './isolation';
export { fillMissing, residuals } from './relations';
export { scaleColumn } from './scale';
export * from './stream';
