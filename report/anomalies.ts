/** The parts of a report that show anomalies. */
import type { Reason } from '../data/encoding/reasons';
import { chart } from './charts';
import { type Content, clip, type Html, html, section, sideBySide, table } from './html';
import type { Pictures, ReportedRow } from './input';
import { shortNumber } from './words';

function shown(value: string): string {
  return clip(shortNumber(value));
}

function inWords({ column, value, typical }: Reason): Html {
  const name = html`<b>${clip(column)}</b>`;
  if (value === 'missing') return html`${name} is missing`;
  if (typical === 'missing') return html`${name} is ${shown(value)}, where it is usually missing`;
  const gap = Number(value) - Number(typical);
  return Number.isNaN(gap)
    ? html`${name} is ${shown(value)}, where ${shown(typical)} is usual`
    : html`${name} is ${shown(value)}, ${gap < 0 ? 'below' : 'above'} the usual ${shown(typical)}`;
}

export function topSection(top: ReportedRow[], idNames: string[] | undefined, severalFiles: boolean): Content {
  if (top.length === 0) return false;
  const place = ({ file, row, ids }: ReportedRow): string =>
    ids.length ? ids.map((id) => clip(id)).join(', ') : severalFiles ? `${clip(file)}, row ${row}` : String(row);
  const why = ({ reasons = [] }: ReportedRow): Content => reasons.map((reason) => html`<div>${inWords(reason)}</div>`);
  const head = ['rank ', 'score ', clip(idNames?.join(', ') ?? 'row'), ...(top[0].reasons ? ['why'] : [])];
  const rows = top.map((row, i) => [i + 1, row.score.toFixed(3), place(row), why(row)].slice(0, head.length));
  return section(
    `The ${top.length > 1 ? `${top.length} highest rows` : 'highest row'}`,
    'alerts.parquet has the flagged rows with their kept columns.',
    table(head, rows),
  );
}

export function anomalySections({ histogram, drivers, scatter }: Pictures, threshold?: number): Content {
  const scores = section(
    'Scores',
    'Higher is stranger. The count of rows is on a log scale.',
    chart({ kind: 'histogram', counts: histogram, threshold }, 'The distribution of scores'),
  );
  const bars = drivers.map(([name, share]): [string, number] => [clip(name, 30), share]);
  return [
    sideBySide(
      scores,
      bars.length > 0 &&
        section(
          'What drives the flags',
          "Each column's part in the reasons of the flagged rows.",
          chart({ kind: 'bars', bars, unit: 'share (%)', percent: true }, 'The columns behind the flags'),
        ),
    ),
    scatter &&
      section(
        'Flagged rows against the rest',
        'The highest flagged rows are red, and a sample of the others is grey.',
        chart(
          { kind: 'scatter', ...scatter, x: clip(scatter.x, 40), y: clip(scatter.y, 40) },
          'Flagged and ordinary rows on two columns',
        ),
      ),
  ];
}
