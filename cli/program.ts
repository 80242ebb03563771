import { Command } from 'commander';
import { version } from '../package.json';
import { addCloudCommands } from './cloud';
import { addPipelineCommand } from './commands';
import { addExportCommand } from './export';
import { addInspectCommand } from './inspect';
import { addStreamCommand } from './stream';

export function createProgram(): Command {
  const program = new Command('shardwood')
    .description('Anomaly scores and class predictions for tables.')
    .version(version)
    .exitOverride();
  addPipelineCommand(program, 'detect', {
    summary: 'find the anomalies in a table, and save the model',
    example: 'detect transactions.csv --out results --id transaction_id',
  });
  addPipelineCommand(program, 'train', {
    summary: 'learn to predict a column of classes, and save the model',
    example: 'train customers.csv --label churned --out results',
  });
  addPipelineCommand(program, 'predict', {
    summary: 'apply a saved model to a table',
    example: 'predict today.parquet --model results/model.shardwood --out today',
  });
  addInspectCommand(program);
  addExportCommand(program);
  addCloudCommands(program);
  addStreamCommand(program);
  return program;
}
