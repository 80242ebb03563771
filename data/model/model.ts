import type { Detector } from '../../algorithms/anomaly/detector';
import type { Encoding } from '../encoding/features';
import type { InputColumn } from '../encoding/fields';

export interface DetectorModel {
  kind: 'detector';
  method: string;
  columns: InputColumn[];
  /** The column that gave metrics when the model was fitted. */
  label?: string;
  encoding: Encoding;
  detector: Detector;
}

export type Model = DetectorModel;
