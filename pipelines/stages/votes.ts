/** Out-of-bag votes as records of the balanced reduce. A key is a row and a run of classes, and the values are votes. */
import { type Emitted, fetchRange, type RecordKind } from '../balanced-reduce';
import type { Run } from '../run';

/** Up to this many classes share one record. With more, each class that gets a vote has its own. */
const FEW_CLASSES = 4;

export class VoteRecords implements RecordKind {
  readonly width: number;
  /** The classes in a record, and the keys that a row has. */
  private readonly lanes: number;
  readonly keys: number;

  constructor(private readonly classes: number) {
    this.lanes = classes <= FEW_CLASSES ? classes : 1;
    this.keys = classes / this.lanes;
    this.width = 1 + this.lanes;
  }

  readonly combine = (target: Float64Array, into: number, source: Float64Array, from: number): void => {
    for (let lane = 1; lane <= this.lanes; lane++) target[into + lane] += source[from + lane];
  };

  /** The records of u32[row][class], in key order. With `everyRow`, a row that has no vote gets one too. */
  from(votes: Uint32Array, rowIds: Float64Array, everyRow: boolean, spare: Float64Array): Float64Array {
    const { lanes, keys, width } = this;
    let end = 0;
    for (let row = 0, at = 0; row < rowIds.length; row++) {
      for (let key = 0; key < keys; key++) {
        let any = Number(everyRow && key === 0);
        spare[end] = rowIds[row] * keys + key;
        for (let lane = 1; lane <= lanes; lane++, at++) {
          spare[end + lane] = votes[at];
          any |= votes[at];
        }
        if (any) end += width;
      }
    }
    return spare.slice(0, end);
  }

  /** The records of the table's rows from `start` to `end`, out of what the reducers stored. */
  fetch(run: Run, reducers: Emitted[], start: number, end: number): Promise<Float64Array> {
    return fetchRange(
      run,
      { mappers: reducers, cuts: Float64Array.of(start * this.keys, end * this.keys) },
      this.width,
      0,
    );
  }

  /** Gives the function that fills in the votes of each next batch, NaN first in a row with no record. It counts the others. */
  reader(records: Float64Array): (rowIds: Float64Array, votes: Float64Array) => number {
    const { lanes, keys, width, classes } = this;
    let at = 0;
    return (rowIds, votes) => {
      let found = 0;
      for (let row = 0; row < rowIds.length; row++) {
        const first = rowIds[row] * keys;
        if (at === records.length || records[at] >= first + keys) {
          votes[row * classes] = Number.NaN;
          continue;
        }
        found++;
        for (; at < records.length && records[at] < first + keys; at += width) {
          for (let lane = 0; lane < lanes; lane++)
            votes[row * classes + (records[at] - first) * lanes + lane] = records[at + 1 + lane];
        }
      }
      return found;
    };
  }
}
