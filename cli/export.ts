import type { Command } from 'commander';
import { InputError } from '../data/errors';
import { readModel } from '../data/model/file';
import { storeOf } from '../data/store/store';
import { absolute } from '../data/tables/inputs';
import { readModelFile } from '../pipelines/stages/model';
import { addCommand } from './commands';

async function exportModel(
  given: string | undefined,
  flags: { onnx?: string | true; model?: string; out?: string; overwrite?: boolean },
): Promise<void> {
  const [path, target] = [given ?? flags.model, flags.out ?? flags.onnx];
  if (!path || !flags.onnx || typeof target !== 'string')
    throw new InputError('Name a model and the file to write: shardwood export MODEL --onnx FILE.');
  const out = absolute(target);
  const store = await storeOf(out);
  if ((await store.stat(out)) && (!flags.overwrite || out.endsWith('.shardwood')))
    throw new InputError(`${target} exists. Name another file, or replace an earlier export with --overwrite.`);
  const { toOnnx } = await import('../data/onnx/export');
  await store.put(out, toOnnx(readModel(await readModelFile(absolute(path)), path)));
}

export function addExportCommand(program: Command): void {
  addCommand(program, 'export', {
    summary: 'write a classifier or an isolation forest as ONNX',
    example: 'export forest/model.shardwood --onnx forest.onnx',
  })
    .argument('[model]', 'a model.shardwood')
    .option('--onnx [FILE]', 'the file to write')
    .option('--model <FILE>', 'the model, as predict takes it')
    .option('--out <FILE>', 'the file to write, if --onnx names none')
    .option('--overwrite', 'replace that file')
    .action(exportModel);
}
