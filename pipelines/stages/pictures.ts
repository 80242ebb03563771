/** Turns a run's glimpse of its rows into what the report draws, and into drift. */

import { type Cells, textCells } from '../../data/encoding/batch';
import { type Baseline, type Drift, measureDrift } from '../../data/encoding/drift';
import { FieldReader, fieldsOf, type InputColumn } from '../../data/encoding/fields';
import { quoted } from '../../data/errors';
import type { Source } from '../../data/tables/sources';
import { isNumeric, kindOf } from '../../data/tables/types';
import type { Point } from '../../report/charts';
import type { Pictures } from '../../report/input';
import type { Glimpse, GlimpsedRow } from './glimpse';

/** The two numbers that are most to blame, or else the first two. */
export function scatterOf(
  { sample, flagged }: Glimpse,
  sources: Source[],
  features: Set<string>,
  drivers: Pictures['drivers'],
): Pictures['scatter'] {
  const numeric = sources.filter(({ name, type }) => isNumeric(type) && features.has(name)).map(({ name }) => name);
  const [x, y] = new Set([...drivers.map(([name]) => name).filter((name) => numeric.includes(name)), ...numeric]);
  if (y === undefined || flagged.length === 0) return undefined;
  const places = [x, y].map((axis) => sources.findIndex(({ name }) => name === axis));
  const points = (rows: GlimpsedRow[]): Point[] =>
    rows
      .map(({ values }) => places.map((place) => values[place]))
      .filter((point): point is Point => point.every((value) => typeof value === 'number' && Math.abs(value) < 1e300));
  return { x, y, ordinary: points(sample.filter((row) => !row.flagged)), flagged: points(flagged) };
}

/** `sources` are those of the model's columns. The largest drift comes first. */
export function driftOf(
  { sample }: Glimpse,
  sources: Source[],
  columns: InputColumn[],
  baselines: Baseline[],
): Drift[] {
  const batch = sources.map(({ type }, i): Cells => {
    const values = sample.map((row) => row.values[i]);
    return kindOf(type) === 'text'
      ? textCells(values as string[])
      : { kind: kindOf(type), numbers: Float64Array.from(values, (value) => (value ?? Number.NaN) as number) };
  });
  const values = new FieldReader(columns).read(batch);
  const drifts = fieldsOf(columns).flatMap((field, i) => {
    const column = columns[field.column];
    // A day's rows all have one weekday, and an hour's one hour, which is no drift.
    if (column.kind === 'time') return [];
    const drift = measureDrift(field, baselines[i], values[i], (code) =>
      column.kind === 'category' ? quoted(column.values[code]) : '',
    );
    return drift ? [{ column: sources[field.column].name, ...drift }] : [];
  });
  return drifts.sort((a, b) => b.index - a.index);
}
