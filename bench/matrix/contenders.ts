/** The command line of each side for one job. */
import type { PipelineName } from '../../pipelines/options';
import { condaEnvironment, ROOT } from '../../tools/python';
import { mavenJar, peersIn, python, shardwood } from '../harness';
import type { Table } from './tables';

export interface Job {
  pipeline: PipelineName;
  table: Table;
  input: string;
  out: string;
  model?: string;
}

export interface Contender {
  name: string;
  takes(pipeline: PipelineName, table: Table): boolean;
  command(job: Job): string[];
  /** Where its scored rows are, below `out`. */
  rows?: string;
}

/** The options that give Shardwood the same features as the peers have. */
export function optionsOf({ pipeline, table, model }: Job): { label?: string; ignore?: string[]; model?: string } {
  if (pipeline === 'predict') return { model };
  const others = table.anomalies === 'label' || table.format === 'svmlight' ? [] : [table.anomalies];
  if (pipeline !== 'train') return { ignore: ['label', ...others] };
  return others.length ? { label: 'label', ignore: others } : { label: 'label' };
}

export const COMMAND: Contender = {
  name: 'command',
  takes: () => true,
  rows: 'rows',
  command(job) {
    const flags = Object.entries(optionsOf(job)).flatMap(([name, value]) => [`--${name}`, String(value)]);
    return shardwood(job.pipeline, job.input, '--out', job.out, '--quiet', ...flags);
  },
};

export const LIBRARY: Contender = {
  ...COMMAND,
  name: 'library',
  command(job) {
    const script =
      'const [, root, name, input, options] = process.argv; require(root)[name](input, JSON.parse(options))';
    const options = JSON.stringify({ ...optionsOf(job), out: job.out });
    return [process.execPath, '-e', script, ROOT, job.pipeline, job.input, options];
  },
};

function argumentsOf({ pipeline, input, out, model }: Job): string[] {
  return [pipeline, input, out, ...(model ? [model] : [])];
}

function inPython(name: string, takes: Contender['takes'], run = python): Contender {
  return { name, takes, command: (job) => run('job.py', name, ...argumentsOf(job)) };
}

const detects = (pipeline: PipelineName): boolean => pipeline === 'detect';
const classifies = (pipeline: PipelineName): boolean => pipeline === 'train' || pipeline === 'predict';
const classifiesDense: Contender['takes'] = (pipeline, { format }) => classifies(pipeline) && format !== 'svmlight';

/** The likeliest winners come first, since a peer is stopped once it has lost. */
export const PEERS: Contender[] = [
  inPython('coniferest', detects),
  inPython('isotree', detects),
  inPython('oneDAL', classifiesDense, peersIn('onedal')),
  inPython('YDF', classifiesDense),
  inPython('scikit-learn', (pipeline) => pipeline !== 'stream'),
  inPython('LightGBM', classifies),
  {
    name: 'ranger',
    takes: classifiesDense,
    command: (job) => [
      `${condaEnvironment('peers-ranger', ['r-ranger=0.18.0', 'r-arrow', 'r-data.table'])}/Rscript`,
      `${ROOT}/bench/peers/job.R`,
      ...argumentsOf(job),
    ],
  },
  {
    name: 'Spark',
    takes: (pipeline, { name }) => pipeline !== 'stream' && name === 'narrow',
    command(job) {
      const jar = mavenJar('com.linkedin.isolation-forest', 'isolation-forest_3.5.0_2.12', '3.0.5');
      return peersIn('spark')('spark.py', jar, ...argumentsOf(job));
    },
  },
  inPython('River', (pipeline) => pipeline === 'stream'),
];
