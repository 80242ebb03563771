/** The commands that talk to a deployment. The AWS SDK is loaded only when one of them runs. */
import { type Command, Option } from 'commander';
import { InputError } from '../data/errors';
import { absolute } from '../data/tables/inputs';
import type { RunStatus } from '../pipelines/cloud/client';
import { withDestination } from '../pipelines/local/job';
import { addCommand, addOutputFlags } from './commands';
import { alignColumns, type OutputFlags, printable, printResult } from './print';
import { withProgress } from './progress';

interface SubmitFlags extends OutputFlags {
  bucket?: string;
  name?: string;
  download?: string;
  overwrite?: boolean;
}

async function submitCommand(job: string, path: string, flags: SubmitFlags): Promise<void> {
  const [{ findTarget }, { submit, download }] = await Promise.all([
    import('../pipelines/cloud/client'),
    import('../pipelines/cloud/submit'),
  ]);
  const target = await findTarget(flags.bucket);
  const follow = (): ReturnType<typeof submit> =>
    withProgress(flags.quiet, (report = () => undefined) => submit(target, job, path, flags.name, report));
  const { summary, results } = flags.download
    ? await withDestination(flags.download, [absolute(path)], flags.overwrite, async (destination) => {
        const run = await follow();
        await download(run.results, destination);
        return run;
      })
    : await follow();
  printResult(summary, flags.download ? `${flags.download} and ${results}` : results, flags);
}

function statusRow({
  started,
  status,
  seconds,
  job,
  name,
  key,
  progress,
  error,
  results,
  rows,
  flagged,
}: RunStatus): string[] {
  const outcome = flagged ? `${flagged} of ${rows} flagged` : `${rows} rows`;
  const state = progress
    ? `${progress.stage} ${progress.done}/${progress.total}`
    : (error ?? (rows === undefined ? '' : outcome));
  return [
    started.slice(0, 19).replace('T', ' '),
    status,
    `${seconds} s`,
    job ? `${job}/${name}` : key.replace(/^inbox\/|\/_SUCCESS$/g, ''),
    state,
    results ?? '',
  ];
}

async function statusCommand(
  job: string | undefined,
  flags: { bucket?: string; limit: string; json?: boolean },
): Promise<void> {
  const limit = Number(flags.limit);
  if (!Number.isInteger(limit) || limit < 1 || limit > 1000)
    throw new InputError(`--limit must be a whole number from 1 to 1,000, but it is ${flags.limit}.`);
  const { describeRun, findTarget, listExecutions } = await import('../pipelines/cloud/client');
  const runs: RunStatus[] = [];
  for (const execution of await listExecutions(await findTarget(flags.bucket), 1000)) {
    const run = await describeRun(execution);
    if (run.status !== 'ignored' && (!job || run.key.split('/')[1] === job) && runs.push(run) === limit) break;
  }
  const table = (): string[] =>
    alignColumns([['started (UTC)', 'status', 'time', 'drop', '', 'results'], ...runs.map(statusRow)]);
  console.log(
    flags.json
      ? JSON.stringify(runs, null, 2)
      : runs.length
        ? table().map(printable).join('\n')
        : 'There are no runs yet.',
  );
}

export function addCloudCommands(program: Command): void {
  const bucket = (): Option =>
    new Option('--bucket <NAME>', "the deployment's bucket, if there are several").env('SHARDWOOD_BUCKET');
  const submit = addCommand(program, 'submit', {
    summary: 'upload a table to a deployment, follow its run, and print the result',
    example: 'submit detect transactions.csv --download results',
  })
    .argument('<job>', 'the name of a job')
    .argument('<path>', 'a file, a folder or a glob')
    .option('--name <NAME>', "the drop's name in the bucket (default: the file's or folder's)")
    .option('--download <DIR>', 'copy the results to this folder')
    .option('--overwrite', 'replace an earlier result in DIR')
    .addOption(bucket());
  addOutputFlags(submit).action(submitCommand);
  addCommand(program, 'status', { summary: "list a deployment's latest runs", example: 'status detect' })
    .argument('[job]', 'list only the runs of this job')
    .option('--limit <N>', 'how many runs to list', '10')
    .option('--json', 'print JSON')
    .addOption(bucket())
    .action(statusCommand);
}
