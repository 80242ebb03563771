/** What holds for one epoch of a stream: the columns' roles, their encoding and the method, all fitted on the memory. */
import { orderOf, pick } from '../../algorithms/arrays';
import { hashUnit, keyFor } from '../../algorithms/random';
import { Ensemble } from '../../algorithms/stream/ensemble';
import type { StreamMethod } from '../../algorithms/stream/method';
import { Ldvp } from '../../algorithms/stream/outliers';
import type { Cells } from '../encoding/batch';
import { Encoder, fitEncoding, noiseOf } from '../encoding/features';
import { FieldReader, fieldsOf, type InputColumn } from '../encoding/fields';
import { Reasoner } from '../encoding/reasons';
import { judgeColumn, type Verdict } from '../encoding/roles';
import { type Kept, keptCells } from './history';
import type { StreamColumn, StreamSettings } from './state';

export interface Epoch {
  inputs: InputColumn[];
  /** Where each input is among the stream's columns. */
  places: number[];
  encoder: Encoder;
  reasoner: Reasoner;
  method: StreamMethod;
}

/** A number that has never changed gets this share of its size, or of 1, as its spread. */
const CONSTANT_SPREAD = 1 / 16;

export function cellsOf(kept: Kept, columns: readonly StreamColumn[]): Cells[] {
  return keptCells(
    kept,
    columns.map(({ kind }) => kind),
  );
}

function judgeCells({ name, stated }: StreamColumn, cells: Cells, span: number): Verdict {
  let [count, least, most] = [0, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let row = 0; row < cells.numbers.length; row++) {
    const value = cells.numbers[row];
    if (value < least) least = value;
    if (value > most) most = value;
    if (!Number.isNaN(value)) count++;
  }
  const present = count && (span * count) / cells.numbers.length;
  // A stream has more rows to come, so no column is constant: its first change may be the very thing to find.
  return judgeColumn({ name, stated, cells, present, least, most }, Number.POSITIVE_INFINITY);
}

export function judgeMemory(
  columns: readonly StreamColumn[],
  memory: Kept,
  cells = cellsOf(memory, columns),
): Verdict[] {
  const { rowIds } = memory;
  return columns.map((column, i) => judgeCells(column, cells[i], rowIds[rowIds.length - 1] - rowIds[0] + 1));
}

/** There is no epoch while no column is a feature. */
export function fitEpoch(settings: StreamSettings, columns: readonly StreamColumn[], memory: Kept): Epoch | undefined {
  const cells = cellsOf(memory, columns);
  const verdicts = judgeMemory(columns, memory, cells);
  const places = [...verdicts.keys()].filter((i) => verdicts[i].input);
  const inputs = verdicts.flatMap(({ input }) => input ?? []);
  const fields = fieldsOf(inputs);
  const key = keyFor(settings.seed, 'memory-order');
  const order = orderOf(memory.rowIds.map((row) => hashUnit(key, row)));
  const values = new FieldReader(inputs).read(places.map((i) => cells[i])).map((own) => pick(own, order));
  const sizes = places.map((i) => Math.abs(cells[i].numbers.find(Number.isFinite) ?? 0) || 1);
  const ranges = sizes.map((size) => CONSTANT_SPREAD * size * Math.sqrt(order.length));
  const encoding = fitEncoding(fields, values, ranges);
  const { features } = encoding;
  if (features.length === 0) return undefined;
  const encoder = new Encoder(features, fields);
  const method =
    settings.method === 'ldvp'
      ? new Ldvp(features.length, settings.window)
      : new Ensemble(encoder.points(values, order.length), order, noiseOf(encoding), settings.window);
  return { inputs, places, encoder, reasoner: new Reasoner(inputs, fields, encoding), method };
}
