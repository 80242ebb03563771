import type { Detector } from '../../algorithms/anomaly/detector';
import type { TreeGroup } from '../../algorithms/forest/predict';
import type { Coding } from '../encoding/binned';
import type { Baseline } from '../encoding/drift';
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

export interface ClassifierModel extends Coding {
  kind: 'classifier';
  /** The reduction. */
  method: string;
  label: string;
  /** DuckDB's type for the label. */
  labelType: string;
  classes: string[];
  /** The class that matters, and the probability above which it is predicted. */
  positive?: string;
  threshold?: number;
  groups: TreeGroup[];
}

/** `baselines` has each field's spread in the training data. */
export type Model = (DetectorModel | ClassifierModel) & { baselines?: Baseline[] };
