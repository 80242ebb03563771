/** `npm run bench:scaling -- [PIPELINE...]`: how time and memory grow with the rows, and what a second thread gains. */
import { rmSync } from 'node:fs';
import { counted } from '../data/errors';
import type { PipelineName } from '../pipelines/options';
import { figure, type Measured, machine, measure, median, printRow, WORK } from './harness';
import { COMMAND } from './matrix/contenders';
import { generated } from './matrix/tables';

const MODEL = `${WORK}/scaling-model`;
const OUT = `${WORK}/scaling`;
/** The sizes, and the one that is also run on one thread. */
const ROWS: Record<PipelineName, [number[], number]> = {
  detect: [[2e5, 2e6, 2e7], 2e7],
  predict: [[2e5, 2e6, 2e7], 2e7],
  stream: [[2e5, 2e6, 2e7], 2e7],
  train: [[2e4, 2e5, 2e6, 2e7], 2e6],
};

function run(pipeline: PipelineName, rows: number, threads: number, out = OUT): Measured {
  const table = generated('narrow', rows);
  const command = COMMAND.command({ pipeline, table, input: table.whole(), out, model: MODEL });
  const once = (): Measured => {
    rmSync(out, { recursive: true, force: true });
    return measure([...command, '--threads', String(threads)]);
  };
  const first = once();
  return first.seconds < 5 ? median([first, once(), once()]) : first;
}

console.log(`On ${machine()}\n`);
printRow(['', 'rows', 'two threads', 'time grew', 'memory grew', 'one thread']);
printRow(Array(6).fill('---'));
for (const pipeline of (process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ROWS)) as PipelineName[]) {
  if (pipeline === 'predict') run('train', 1e5, 2, MODEL);
  const [sizes, alone] = ROWS[pipeline];
  let before: Measured | undefined;
  for (const rows of sizes) {
    const own = run(pipeline, rows, 2);
    const grew = (key: 'seconds' | 'megabytes'): string =>
      before ? `${figure(Number(own[key]) / Number(before[key]))}×` : '';
    const single = rows === alone && run(pipeline, rows, 1).seconds;
    const slower = single ? `${figure(single)} s (${figure(single / own.seconds)}×)` : '';
    const used = `${figure(own.seconds)} s, ${figure(Number(own.megabytes))} MB`;
    printRow([pipeline, counted(rows), used, grew('seconds'), grew('megabytes'), slower]);
    before = own;
  }
}
rmSync(OUT, { recursive: true });
