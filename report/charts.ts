/** The charts that a page can hold. Each is written into it as data, and drawn there by page/draw.ts. */
import { type Html, html } from './html';

export type Point = [x: number, y: number];

export type Chart =
  /** Counts of scores in equal bins from 0 to 1. */
  | { kind: 'histogram'; counts: number[]; threshold?: number }
  | { kind: 'bars'; bars: [name: string, value: number][]; unit: string; percent?: boolean }
  | { kind: 'scatter'; x: string; y: string; ordinary: Point[]; flagged: Point[] }
  /** `counts[actual][predicted]`. */
  | { kind: 'confusion'; classes: string[]; counts: number[][] }
  | { kind: 'curve'; x: string; y: string; points: Point[]; diagonal?: boolean }
  | { kind: 'timeline'; buckets: { row: number; mean: number; highest: number; flagged: number }[] };

export function chart(spec: Chart, description: string): Html {
  return html`<figure role="img" aria-label="${description}" data-chart="${JSON.stringify(spec)}"></figure>`;
}
