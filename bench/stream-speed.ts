/** `npm run bench:stream -- [--kdd FILE] [PART...]`: the parts are peers, ldvp and memory. */
import { parseArgs } from 'node:util';
import { Random } from '../algorithms/random';
import { LdvpWindow } from '../algorithms/stream/ldvp';
import { counted } from '../data/errors';
import { StreamDetector } from '../data/stream/detector';
import type { Summary } from '../pipelines/summary';
import { json, machine, printTable, shardwood, WORK } from './harness';
import { generated } from './matrix/tables';
import { halfSpaceTrees, matrixOf, randomCutForest, slidingLof } from './stream-peers';

const WINDOW = 1000;
const { values, positionals } = parseArgs({ options: { kdd: { type: 'string' } }, allowPositionals: true });
const random = new Random(0, 'bench');
const show = (rate: number): string => (Number.isNaN(rate) ? 'not run' : counted(Math.round(rate)));

function rateOf(count: number, step: (i: number) => void): number {
  const started = performance.now();
  for (let i = 0; i < count; i++) step(i);
  return (1000 * count) / (performance.now() - started);
}

/** Shardwood's time is the whole run, file in and file out. The peers' is their loop alone, on the first rows. */
function peers(): void {
  const tables = [
    ['20 Gaussian columns', generated('narrow', 500_000).whole(), '--ignore', 'label,anomaly'],
    ...(values.kdd ? [['KDD Cup 99', values.kdd, '--ignore', 'label']] : []),
  ];
  const lines = tables.map(([name, path, ...flags]) => {
    const run = shardwood('stream', path, '--out', `${WORK}/stream`, '--overwrite', '--threads', 1, '--json', ...flags);
    const { rows, seconds } = json<Summary>(run);
    const matrix = matrixOf(path);
    const theirs = [
      randomCutForest(matrix, 30_000, WINDOW),
      halfSpaceTrees(matrix, 30_000, WINDOW),
      slidingLof(matrix, 5000, WINDOW),
    ];
    return [
      name,
      show(rows / seconds),
      ...theirs.map((rate) => `${show(rate)} (${(rows / seconds / rate).toFixed(1)}×)`),
    ];
  });
  printTable('Rows a second', [['', 'Shardwood', 'Random Cut Forest', 'Half-Space Trees', 'dSalmon SWLOF'], ...lines]);
}

/** One row's LDVP from nothing: every distance, the radius, its neighbourhood and its value. */
function recompute(points: Float64Array[], squares: Float64Array): number {
  const square = (a: Float64Array, b: Float64Array): number => {
    let total = 0;
    for (let f = 0; f < a.length; f++) total += (a[f] - b[f]) * (a[f] - b[f]);
    return total;
  };
  for (let a = 0; a < WINDOW; a++)
    for (let b = 0; b < a; b++) squares[a * WINDOW + b] = squares[b * WINDOW + a] = square(points[a], points[b]);
  const curve = Float64Array.from(points, (_, a) => {
    const least = new Float64Array(5).fill(Number.POSITIVE_INFINITY);
    for (let at = a * WINDOW; at < (a + 1) * WINDOW; at++)
      if (squares[at] < least[4]) least.fill(squares[at], 4).sort();
    return Math.sqrt(least[4]);
  }).sort();
  const depths = curve.map((height, i) => (i * (curve[WINDOW - 1] - curve[0])) / (WINDOW - 1) - height);
  const r = curve[depths.indexOf(Math.max(...depths))];
  const near = points.filter((_, p) => Math.sqrt(squares[(WINDOW - 1) * WINDOW + p]) <= r);
  const n = near.length;
  const centre = points[0].map((_, f) => near.reduce((total, p) => total + p[f], 0) / n);
  const offs = near.map((p) => square(p, centre));
  const scatter = offs.reduce((a, b) => a + b, 0);
  const mvp = (off: number): number => (n * (n - 1) * off - scatter) / ((n - 1) * (n - 2));
  return n < 3 ? 0 : offs.reduce((total, off) => total + Math.exp(-mvp(off) / (r * r)), 0);
}

function ldvp(): void {
  const slides = 3000;
  const lines = [10, 15, 50, 100, 200].map((width) => {
    const point = (): Float64Array => new Float64Array(width).map(() => Math.round(256 * random.gaussian()));
    const points = Array.from({ length: WINDOW + slides }, point);
    const [on, off] = [true, false].map((prune) => {
      const window = new LdvpWindow(width, WINDOW, prune);
      const step = (i: number): void => {
        window.slide(points[i]);
        window.value(window.newest);
      };
      rateOf(WINDOW, step);
      return { rate: rateOf(slides, (i) => step(WINDOW + i)), computed: window.pairs.computed };
    });
    const squares = new Float64Array(WINDOW * WINDOW);
    const full = rateOf(10, (i) => recompute(points.slice(i, i + WINDOW), squares));
    const skipped = `${(100 - (100 * on.computed) / off.computed).toFixed(2)}%`;
    return [String(width), show(on.rate), show(off.rate), skipped, `${show(full)} (${(on.rate / full).toFixed(0)}×)`];
  });
  const head = ['Gaussian columns', 'pruning on', 'pruning off', 'distances skipped', 'full recomputation'];
  printTable('FASTLDVP, slides a second', [head, ...lines]);
}

function memory(): void {
  const detector = new StreamDetector();
  const row = (): Record<string, unknown> => ({
    a: random.gaussian(),
    b: random.gaussian(),
    c: `k${random.below(50)}`,
  });
  const lines = Array.from({ length: 10 }, () => {
    for (let batch = 0; batch < 1000; batch++) detector.pushBatch(Array.from({ length: 1000 }, row));
    return [counted(detector.rows), show(process.memoryUsage.rss() / 1e6)];
  });
  printTable('Memory of the library object', [['rows', 'resident MB'], ...lines]);
}

console.log(`One core, a window of ${counted(WINDOW)}, on ${machine()}`);
for (const [name, part] of Object.entries({ memory, ldvp, peers }))
  if (positionals.length === 0 || positionals.includes(name)) part();
