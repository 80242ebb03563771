/**
 * `npm run bench -- [--data DIR] [--through NAME] [--patience SECONDS | --alone] [PATTERN]`: times the cells whose names
 * match, each beside its fastest peer, and prints them as Markdown. docs/speed.md has the method.
 */
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { sum } from '../algorithms/arrays';
import { figure, type Measured, machine, printRow } from './harness';
import { allCells, cellName } from './matrix/cells';
import { type Result, raceCell } from './matrix/race';

const { values, positionals } = parseArgs({
  options: {
    data: { type: 'string' },
    through: { type: 'string' },
    patience: { type: 'string' },
    alone: { type: 'boolean' },
  },
  allowPositionals: true,
});

function show({ seconds, megabytes, ending }: Measured): string {
  if (ending !== 'done') return ending === 'capped' ? `over ${figure(seconds)} s` : 'failed';
  return `${figure(seconds)} s, ${Math.round(megabytes ?? 0)} MB`;
}

/** Prints a cell's lines, and returns their ratios. */
function printCell(name: string, { ours, peers, fastest, seconds, transfer = 0, quality }: Result): number[] {
  const ratios = Object.entries(ours).map(([through, own]) => {
    const theirs = seconds + (through === 'Lambda' ? transfer : 0);
    const ratio = theirs / own.seconds;
    const peer = fastest ? `${fastest} ${figure(theirs)} s` : `over ${figure(theirs)} s`;
    const versus = values.alone ? ['', ''] : [peer, `${fastest ? '' : 'over '}${ratio.toFixed(1)}×`];
    const qualities = quality.flatMap((value) => value?.toFixed(3) ?? []).join(' / ');
    printRow(
      through === 'command'
        ? [name, show(own), ...versus, qualities]
        : [`${name}, ${through}`, show(own), ...versus, ''],
    );
    return ratio;
  });
  if (values.patience)
    for (const [peer, own] of Object.entries(peers)) printRow([`${name}, ${peer}`, '', show(own), '', '']);
  return ratios;
}

async function main(): Promise<void> {
  const pattern = new RegExp(positionals[0] ?? '');
  const cells = allCells(values.data && resolve(values.data)).filter((cell) => pattern.test(cellName(cell)));
  const rules = { alone: values.alone, patience: values.patience ? Number(values.patience) : undefined };
  console.log(`On ${machine()}\n`);
  printRow(['', 'Shardwood', 'fastest peer', 'ratio', 'quality: ours / theirs']);
  printRow(Array(5).fill('---'));
  const ratios: number[] = [];
  for (const cell of cells) {
    const interfaces = cell.interfaces.filter(
      (through) => through === 'command' || through === (values.through ?? through),
    );
    ratios.push(...printCell(cellName(cell), await raceCell({ ...cell, interfaces }, rules)));
  }
  if (values.alone) return;
  const mean = Math.exp(sum(ratios.map(Math.log)) / ratios.length);
  console.log(
    `\nThe geometric mean of ${ratios.length} cells is ${mean.toFixed(2)}×, and ${ratios.filter((ratio) => ratio < 1).length} are slower.`,
  );
}

main();
