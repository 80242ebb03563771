/** Applies a detector's model to batches of rows. */
import { AnomalyScorer } from '../../algorithms/anomaly/detector';
import { BLOCK } from '../../algorithms/kernels/layout';
import type { Cells } from '../encoding/batch';
import { Encoder } from '../encoding/features';
import { fieldsOf } from '../encoding/fields';
import { type Reason, Reasoner } from '../encoding/reasons';
import type { DetectorModel } from './model';

/** Some rows of the model's columns, as cells and as the fields read from them. */
export interface Rows {
  count: number;
  batch: readonly Cells[];
  values: readonly Float64Array[];
}

export interface Anomalies {
  scores: Float64Array;
  /** For each flagged row, in order. */
  reasons: Map<number, Reason[]>;
}

export class AnomalyModel {
  private readonly encoder: Encoder;
  private readonly scorer: AnomalyScorer;
  private readonly reasoner: Reasoner;

  constructor({ columns, encoding, detector }: DetectorModel) {
    const fields = fieldsOf(columns);
    this.encoder = new Encoder(encoding.features, fields);
    this.scorer = new AnomalyScorer(detector);
    this.reasoner = new Reasoner(columns, fields, encoding);
  }

  score({ count, batch, values }: Rows, isFlagged: (score: number, row: number) => boolean): Anomalies {
    const scores = new Float64Array(count);
    const reasons = new Map<number, Reason[]>();
    for (let start = 0; start < count; start += BLOCK) {
      const end = Math.min(count, start + BLOCK);
      const block = this.encoder.block(values, start, end - start);
      this.scorer.scores(block, end - start, scores.subarray(start));
      for (let row = start; row < end; row++) {
        if (isFlagged(scores[row], row))
          reasons.set(row, this.reasoner.reasons(this.scorer.explain(block, row - start), batch, values, row));
      }
    }
    return { scores, reasons };
  }
}
