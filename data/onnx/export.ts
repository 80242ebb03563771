import type { Model } from '../model/model';
import { isolationGraph } from './isolation';

/** The bytes of an ONNX file that gives a model's results. */
export function toOnnx(model: Model): Uint8Array {
  return isolationGraph(model).bytes();
}
