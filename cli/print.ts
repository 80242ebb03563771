/** A run's summary in words. */
import { counted } from '../data/errors';
import type { Summary, TopRow } from '../pipelines/summary';
import { clip } from '../report/html';
import { metricName, shortNumber } from '../report/words';

export interface OutputFlags {
  json?: boolean;
  quiet?: boolean;
}

const MOST_NAMES = 10;

/** Users' text must not move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '�');
}

export function alignColumns(rows: string[][]): string[] {
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  return rows.map((row) => `  ${row.map((cell, i) => cell.padEnd(widths[i])).join('  ')}`.trimEnd());
}

/** Long numbers and texts are cut to fit a line. The result files have them whole. */
function short(value: string): string {
  return clip(shortNumber(value), 40);
}

function topTable({ top, files, settings }: Summary): string[] {
  const place = ({ file, row, ids }: TopRow): string =>
    ids.length ? ids.map(short).join(' ') : files > 1 ? `${file}:${row}` : String(row);
  const why = ({ reasons = [] }: TopRow): string =>
    reasons.map(({ column, value, typical }) => `${column} ${short(value)} (typical ${short(typical)})`).join('; ');
  const head = ['score', settings.id?.join(' ') ?? 'row', top[0].reasons ? 'why' : ''];
  return alignColumns([head, ...top.map((row) => [row.score.toFixed(3), place(row), why(row)])]);
}

function leftOut({ columns }: Summary): string[] {
  const left = columns.filter(({ role }) =>
    ['identifier', 'constant', 'empty', 'unsupported', 'unused'].includes(role),
  );
  const more = left.length > MOST_NAMES ? ` and ${counted(left.length - MOST_NAMES)} more` : '';
  return left.length
    ? [
        `Left out: ${left
          .slice(0, MOST_NAMES)
          .map(({ name, role }) => `${name} (${role})`)
          .join(', ')}${more}.`,
      ]
    : [];
}

function inWords(measures: [string, number][]): string[] {
  const words = measures.map(([name, value]) => `${metricName(name)} ${value.toFixed(3)}`);
  return words.length ? [`${words.join(', ')}.`] : [];
}

function describeClasses({
  rows,
  flagged,
  label,
  metrics,
  classes = [],
  importance = [],
  reduction,
  seconds,
}: Summary): string[] {
  const measured = classes.filter((own) => own.rows).slice(0, MOST_NAMES);
  const figures = measured.map(({ value, rows = 0, precision = 0, recall = 0, f1 = 0 }) => [
    short(value),
    counted(rows),
    ...[precision, recall, f1].map((figure) => figure.toFixed(3)),
  ]);
  const strongest = importance.slice(0, 5).map(({ column, share }) => `${short(column)} ${Math.round(100 * share)}%`);
  const positives = label?.positive.length ? `, ${counted(flagged)} of them as ${short(label.positive[0])},` : '';
  return [
    `Classified ${counted(rows)} rows${positives} in ${seconds.toFixed(1)} s.`,
    ...inWords(Object.entries(metrics ?? {})).map(
      (line) => `${reduction ? 'By trees that never saw the row' : 'Against the label'}: ${line}`,
    ),
    ...(figures.length ? ['', ...alignColumns([['class', 'rows', 'precision', 'recall', 'F1'], ...figures]), ''] : []),
    ...(reduction ? [`Reduction: ${reduction.method}, because ${reduction.reason}.`] : []),
    ...(strongest.length ? [`Most important: ${strongest.join(', ')}.`] : []),
  ];
}

function describeAnomalies(summary: Summary): string[] {
  const { rows, flagged, metrics, top, seconds } = summary;
  const share = flagged ? ` (${Number(((100 * flagged) / rows).toPrecision(2))}%)` : '';
  const measures = Object.entries(metrics ?? {}).filter(([name]) => name !== 'accuracy');
  return [
    `Flagged ${counted(flagged)} of ${counted(rows)} rows${share} in ${seconds.toFixed(1)} s.`,
    ...(top.length
      ? ['', ...topTable(summary), '']
      : rows && !summary.stream
        ? ['No row stands out from the rest. To see the strangest all the same, use --top 10.']
        : []),
    ...inWords(measures),
  ];
}

function describe(summary: Summary, out: string): string[] {
  return [
    ...(summary.classes ? describeClasses(summary) : describeAnomalies(summary)),
    ...leftOut(summary),
    ...(summary.drift ?? []).slice(0, 5).map(({ column, change }) => `Drift in ${short(column)}: ${change}.`),
    ...summary.warnings.map((warning) => `Warning: ${warning}`),
    `The results are in ${out}. Open report.html there.`,
  ];
}

export function printResult(summary: Summary, out: string, { json, quiet }: OutputFlags): void {
  if (json) console.log(JSON.stringify(summary, null, 2));
  else if (!quiet) console.log(describe(summary, out).map(printable).join('\n'));
}
