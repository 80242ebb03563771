/** Scores a stream's rows, each from itself and the rows before it. How they are cut into batches changes nothing. */
import { BLOCK } from '../../algorithms/kernels/layout';
import { epochOf } from '../../algorithms/stream/epochs';
import type { Cells } from '../encoding/batch';
import { countUnseen, FieldReader } from '../encoding/fields';
import type { Anomalies } from '../model/anomalies';
import { cellsOf, type Epoch, fitEpoch } from './epoch';
import { History, type Kept, sliceCells } from './history';
import type { StreamColumn, StreamSettings } from './state';

export interface StreamAnomalies extends Anomalies {
  /** For each column, how many of its values were outside the vocabulary. */
  unseen: Float64Array;
}

/** What every row scores while no column is a feature. */
const ORDINARY = 0.5;

export class StreamScorer {
  readonly history: History;
  private epoch?: Epoch & { reader: FieldReader };
  private epochEnd = 0;
  private warm = false;
  private threshold = Number.POSITIVE_INFINITY;
  private readonly levels = new Float64Array(BLOCK);

  /** `past` is what was kept of the stretches so far, in order. */
  constructor(
    private readonly settings: StreamSettings,
    private readonly columns: readonly StreamColumn[],
    past: readonly Kept[] = [],
  ) {
    this.history = new History(columns.length, settings);
    for (const kept of past) this.history.join(kept);
  }

  /** Scores and learns the next rows. A row of the warm-up scores NaN. Equal texts must have equal keys throughout. */
  score(batch: readonly Cells[], count: number): StreamAnomalies {
    const { history } = this;
    const found = {
      scores: new Float64Array(count),
      reasons: new Map(),
      unseen: new Float64Array(this.columns.length),
    };
    for (let start = 0; start < count; ) {
      if (history.next >= this.epochEnd) this.startEpoch();
      const end = Math.min(count, start + this.epochEnd - history.next);
      const part = end - start === count ? batch : sliceCells(batch, start, end);
      if (this.epoch) this.scorePart(this.epoch, part, start, end, found);
      else found.scores.fill(this.warm ? ORDINARY : Number.NaN, start, end);
      history.add(part, end - start);
      start = end;
    }
    return found;
  }

  /** Fits the next row's epoch, and plays the rows before that one through it. */
  private startEpoch(): void {
    const { history, settings, columns } = this;
    const { start, end } = epochOf(history.next);
    this.epochEnd = end;
    this.warm = start > 0;
    const epoch = this.warm ? fitEpoch(settings, columns, history.memory(start)) : undefined;
    this.epoch = epoch && { ...epoch, reader: new FieldReader(epoch.inputs) };
    if (!epoch) return;
    const { method, encoder, inputs, places } = epoch;
    const renewed = Math.max(start, history.next - (history.next % method.period));
    const first = Math.max(0, renewed - method.reach);
    const cells = cellsOf(history.since(first), columns);
    // Kept texts have keys of their own, so they need a reader of their own.
    const values = new FieldReader(inputs).read(places.map((i) => cells[i]));
    const play = (from: number, to: number): void => {
      for (let row = from; row < to; row += BLOCK) {
        const count = Math.min(BLOCK, to - row);
        method.levels(encoder.block(values, row - first, count), count, row, this.levels);
      }
    };
    play(first, renewed);
    this.threshold = method.threshold();
    play(renewed, history.next);
  }

  /** `part` holds the batch's rows from `start` up to `end`, all of one epoch. */
  private scorePart(
    { method, encoder, reasoner, reader, inputs, places }: Epoch & { reader: FieldReader },
    part: readonly Cells[],
    start: number,
    end: number,
    { scores, reasons, unseen }: StreamAnomalies,
  ): void {
    const { levels } = this;
    const cells = places.map((i) => part[i]);
    const values = reader.read(cells);
    const counts = countUnseen(inputs, values);
    for (let i = 0; i < places.length; i++) unseen[places[i]] += counts[i];
    for (let at = 0; at < end - start; ) {
      const first = this.history.next + at;
      const count = Math.min(BLOCK, end - start - at, method.period - (first % method.period));
      const block = encoder.block(values, at, count);
      method.levels(block, count, first, levels);
      for (let row = 0; row < count; row++, at++) {
        scores[start + at] = method.toScore(levels[row]);
        if (levels[row] > this.threshold)
          reasons.set(start + at, reasoner.reasons(method.explain(block, row), cells, values, at));
      }
      if ((first + count) % method.period === 0) this.threshold = method.threshold();
    }
  }
}
