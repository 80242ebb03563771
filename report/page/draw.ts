/** Runs in the report's page, and draws its charts at the width that they have. */
import * as Plot from '@observablehq/plot';
import type { Chart, Point } from '../charts';

const BLUE = '#3b6fb6';
const RED = '#d1493f';
const GREY = '#9aa3ad';

type Drawer<K> = (chart: Extract<Chart, { kind: K }>, width: number) => Plot.PlotOptions;

/** A scale that is linear near zero and logarithmic beyond, where far values would flatten the rest. */
function axisFor(label: string, ordinary: number[], all: number[]): Plot.ScaleOptions {
  const sizes = ordinary.map(Math.abs).sort((a, b) => a - b);
  const usual = sizes[Math.floor(0.9 * sizes.length)] || 1;
  const [least, most] = [Math.min(...all), Math.max(...all)];
  if (Math.max(most, -least) < 10 * usual) return { label, grid: true, nice: true, ticks: 6 };
  const first = Math.floor(Math.log10(usual)) - 1;
  const step = Math.ceil((Math.log10(Math.max(most, -least)) - first) / 6);
  const powers = Array.from({ length: 8 }, (_, i) => Number(`1e${first + 1 + i * step}`));
  const ticks = [...powers.map((power) => -power), 0, ...powers].filter((tick) => tick >= least && tick <= most);
  return {
    label,
    grid: true,
    type: 'symlog',
    constant: usual / 10,
    ticks,
    tickFormat: (tick: number) =>
      Math.abs(tick) < 1e4 ? String(tick) : tick.toLocaleString('en', { notation: 'compact' }),
  };
}

const DRAWERS: { [K in Chart['kind']]: Drawer<K> } = {
  histogram({ counts, threshold }) {
    const bins = counts
      .map((count, i) => ({ from: i / counts.length, to: (i + 1) / counts.length, count }))
      .filter(({ count }) => count > 0);
    const most = Math.max(1, ...counts);
    const marked = threshold === undefined ? [] : [threshold];
    return {
      x: { label: 'score' },
      y: {
        label: 'rows',
        type: 'log',
        domain: [0.7, 1.5 * most],
        grid: true,
        ticks: [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9].filter((tick) => tick <= most),
        tickFormat: '~s',
      },
      marks: [
        Plot.rect(bins, {
          x1: 'from',
          x2: 'to',
          y1: 0.7,
          y2: 'count',
          insetRight: 0.5,
          fill: ({ from, to }) => ((from + to) / 2 > (threshold ?? 1) ? RED : BLUE),
          title: ({ count }) => `${count} rows`,
        }),
        Plot.ruleX(marked, { stroke: RED, strokeDasharray: '4 3' }),
        Plot.text(marked, {
          x: (at) => at,
          frameAnchor: 'top',
          textAnchor: 'end',
          dx: -5,
          text: () => 'threshold',
          fill: RED,
        }),
      ],
    };
  },

  bars: ({ bars, unit, percent }, width) => ({
    height: 46 + 24 * bars.length,
    marginLeft: Math.min(width / 2.5, 16 + 7 * Math.max(...bars.map(([name]) => name.length))),
    marginTop: 4,
    x: { label: unit, percent, grid: true, ticks: 5 },
    y: { label: null, tickSize: 0, tickFormat: (i: number) => bars[i][0] },
    marks: [Plot.barX(bars, { x: ([, value]) => value, y: (_, i) => i, fill: BLUE, title: ([name]) => name })],
  }),

  scatter({ x, y, ordinary, flagged }) {
    const axis = (label: string, i: number): Plot.ScaleOptions =>
      axisFor(
        label,
        ordinary.map((p) => p[i]),
        [...ordinary, ...flagged].map((p) => p[i]),
      );
    const dots = (points: Point[], fill: string, r: number): Plot.Markish =>
      Plot.dot(points, { x: (p) => p[0], y: (p) => p[1], fill, r, fillOpacity: 0.55 });
    return {
      height: 380,
      marginLeft: 56,
      inset: 8,
      x: axis(x, 0),
      y: axis(y, 1),
      marks: [dots(ordinary, GREY, 2), dots(flagged, RED, 3)],
    };
  },

  confusion({ classes, counts }, width) {
    const cells = counts.flatMap((row, actual) =>
      row.map((count, predicted) => ({ actual, predicted, count, share: count / (row.reduce((a, b) => a + b) || 1) })),
    );
    const names = { tickFormat: (i: number) => classes[i], tickSize: 0, type: 'band' } as const;
    const margin = Math.min(width / 3, 34 + 7 * Math.max(...classes.map((name) => name.length)));
    const many = classes.length > 5;
    const place = { x: 'predicted', y: 'actual' };
    return {
      height: Math.min(width, 150 + 50 * classes.length),
      marginLeft: margin,
      marginBottom: many ? margin : 44,
      x: { ...names, label: 'predicted', tickRotate: many ? -90 : 0 },
      y: { ...names, label: 'actual' },
      color: { type: 'linear', domain: [0, 1], range: ['#f1f4f8', BLUE] },
      marks: [
        Plot.cell(cells, { ...place, fill: 'share', title: ({ count }) => `${count} rows` }),
        Plot.text(classes.length > 12 ? [] : cells, {
          ...place,
          text: 'count',
          fill: ({ share }) => (share > 0.5 ? 'white' : 'black'),
        }),
      ],
    };
  },

  curve: ({ x, y, points, diagonal }) => ({
    x: { label: x, domain: [0, 1], grid: true, ticks: 5 },
    y: { label: y, domain: [0, 1], grid: true, ticks: 5 },
    marks: [
      Plot.line(
        diagonal
          ? [
              [0, 0],
              [1, 1],
            ]
          : [],
        { stroke: GREY, strokeDasharray: '4 3' },
      ),
      Plot.line(points, { stroke: BLUE, strokeWidth: 2 }),
    ],
  }),

  timeline: ({ buckets }) => ({
    x: { label: 'row', ticks: 6 },
    y: { label: 'score', grid: true },
    marks: [
      Plot.areaY(buckets, { x: 'row', y1: 'mean', y2: 'highest', fill: BLUE, fillOpacity: 0.2 }),
      Plot.line(buckets, { x: 'row', y: 'mean', stroke: BLUE }),
      Plot.dot(
        buckets.filter(({ flagged }) => flagged > 0),
        { x: 'row', y: 'highest', fill: RED, r: 2.5, title: ({ flagged }) => `${flagged} flagged` },
      ),
    ],
  }),
};

for (const figure of document.querySelectorAll<HTMLElement>('figure[data-chart]')) {
  const chart: Chart = JSON.parse(figure.dataset.chart as string);
  let drawn = 0;
  new ResizeObserver(() => {
    const width = figure.clientWidth;
    if (width === drawn) return;
    drawn = width;
    const options = (DRAWERS[chart.kind] as Drawer<Chart['kind']>)(chart, width);
    // Drawing changes the figure's height, which must not happen inside the observer's own call.
    setTimeout(() =>
      figure.replaceChildren(
        Plot.plot({
          width,
          height: 280,
          marginTop: 26,
          marginBottom: 40,
          style: { fontSize: '12px', fontFamily: 'inherit' },
          ...options,
        }),
      ),
    );
  }).observe(figure);
}
