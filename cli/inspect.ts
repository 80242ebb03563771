import type { Command } from 'commander';
import { counted } from '../data/errors';
import { INSPECT_OPTIONS, type Inspection, inspect } from '../pipelines/local/inspect';
import { addCommand } from './commands';
import { addFlags } from './flags';
import { alignColumns, printable } from './print';
import { withProgress } from './progress';

function describe({ rows, files, bytes, plan, estimatedDollars, columns, warnings }: Inspection): string[] {
  const some = (count: number, noun: string): string => `${counted(count)} ${noun}${count === 1 ? '' : 's'}`;
  const megabytes = (size: number): string => `${Number((size / 1e6).toPrecision(3))} MB`;
  const lines = columns.map(({ name, type = '', role, missing, reason }) => [
    name,
    type.slice(0, 30),
    role,
    missing ? counted(missing) : '',
    reason,
  ]);
  return [
    `${some(rows, 'row')} and ${some(columns.length, 'column')}, in ${some(files, 'file')} of ${megabytes(bytes)}.`,
    '',
    ...alignColumns([['column', 'type', 'role', 'missing', 'why'], ...lines]),
    '',
    `${some(plan.shards, 'shard')} of about ${some(plan.rowsPerShard, 'row')}, ${megabytes(plan.decodedBytes)} in all once decoded.`,
    `On Lambda, detect would cost roughly $${Number(estimatedDollars.toPrecision(1))}.`,
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}

export function addInspectCommand(program: Command): void {
  const command = addCommand(program, 'inspect', {
    summary: "show each column's type and role, the shard plan, and the cost in the cloud",
    example: 'inspect transactions.csv',
  });
  addFlags(command.argument('<input...>', 'files, folders, globs or s3:// URLs'), INSPECT_OPTIONS)
    .option('--json', 'print JSON')
    .action(async (inputs: string[], { json, ...options }: { json?: boolean }) => {
      const inspection = await withProgress(false, (onProgress) => inspect(inputs, { ...options, onProgress }));
      console.log(json ? JSON.stringify(inspection, null, 2) : describe(inspection).map(printable).join('\n'));
    });
}
