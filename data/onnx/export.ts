import type { Model } from '../model/model';
import { classifierGraph } from './classifier';
import { isolationGraph } from './isolation';

/** The bytes of an ONNX file that gives a model's results. */
export function toOnnx(model: Model): Uint8Array {
  return (model.kind === 'detector' ? isolationGraph(model) : classifierGraph(model)).bytes();
}
