/** A model's columns as the inputs of a graph, and its fields as `FieldReader` makes them. */
import { foldText } from '../encoding/batch';
import { CYCLES } from '../encoding/cycles';
import type { InputColumn } from '../encoding/fields';
import type { Graph } from './graph';

/** A number is a double, NaN if it is missing. A code is an int64, one past its field's last if it is missing. */
export function addFields(graph: Graph, columns: readonly InputColumn[]): string[] {
  return columns.flatMap((column) => {
    const input = graph.input(column.name, column.kind === 'category' ? 'string' : 'double');
    if (column.kind === 'number') return [input];
    if (column.kind === 'category') {
      const known = column.values.flatMap((value, code) =>
        [...new Set([value, foldText(value)])].filter(Boolean).map((spelling) => [code, spelling] as const),
      );
      return graph.apply('LabelEncoder', [input], {
        keys_strings: { strings: ['', ...known.map(([, value]) => value)] },
        values_int64s: { ints: [column.values.length + 1, ...known.map(([code]) => code)] },
        default_int64: { int: column.values.length },
      });
    }
    const floorOver = (value: string, divisor: number): string =>
      graph.apply('Floor', [graph.apply('Div', [value, graph.scalar(divisor)])]);
    return column.parts.map((part) => {
      const { seconds, period, shift } = CYCLES[part];
      const count = graph.apply('Add', [floorOver(input, seconds), graph.scalar(shift)]);
      const code = graph.apply('Sub', [count, graph.apply('Mul', [floorOver(count, period), graph.scalar(period)])]);
      return graph.cast(graph.apply('Where', [graph.apply('IsNaN', [input]), graph.scalar(period), code]), 'int64');
    });
  });
}

/** Each row's entry of a table, by its code. */
export function lookUp(graph: Graph, table: ArrayLike<number>, codes: string): string {
  return graph.apply('Gather', [graph.constant({ type: 'double', values: table }), codes]);
}
