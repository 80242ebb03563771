import { quoted } from '../data/errors';
import type { JobConfig } from '../pipelines/cloud/protocol';
import { OPTIONS, type OptionsOf, type PipelineName, settingsFor } from '../pipelines/options';

/**
 * A pipeline with the options of its command, in camel case. A `predict` job has either `model`, which is an `s3://`
 * URL or a key in the bucket, or `follows`, the job whose latest model it uses.
 */
export type JobProps = {
  [P in PipelineName]: { readonly pipeline: P } & OptionsOf<P> &
    (P extends 'predict' ? { readonly follows?: string } : unknown);
}[PipelineName];

/** Each pipeline that needs no model is a job of its own name. */
function builtInJobs(): Record<string, JobProps> {
  const names = Object.keys(OPTIONS).filter((name) => name !== 'predict');
  return Object.fromEntries(
    names.map((pipeline) => [pipeline, { pipeline, ...(pipeline === 'train' && { label: 'label' }) } as JobProps]),
  );
}

/** Checks every job now, so that a mistake stops the deployment rather than a run. */
export function checkJobs(own: Readonly<Record<string, JobProps>> = {}): Record<string, JobConfig> {
  const jobs = { ...builtInJobs(), ...own };
  const check = (name: string, { pipeline, follows, ...options }: JobProps & { follows?: string }): JobConfig => {
    if (!/^[a-z0-9][\w-]{0,63}$/i.test(name))
      throw new Error('its name must be up to 64 letters, digits, hyphens and underscores.');
    if (!Object.hasOwn(OPTIONS, pipeline))
      throw new Error(
        `its pipeline must be one of ${Object.keys(OPTIONS).join(', ')}, but it is ${JSON.stringify(pipeline)}.`,
      );
    if ('state' in options)
      throw new Error('a stream job keeps its own state in the bucket, so it takes no state option.');
    if (follows !== undefined) {
      if (pipeline !== 'predict' || 'model' in options)
        throw new Error('only a predict job with no model of its own can follow another.');
      if (!['detect', 'train'].includes(jobs[follows]?.pipeline))
        throw new Error(`it follows ${quoted(follows)}, which is not a detect or train job.`);
    }
    settingsFor(pipeline, follows ? { ...options, model: follows } : options);
    return { pipeline, options, follows };
  };
  return Object.fromEntries(
    Object.entries(jobs).map(([name, job]) => {
      try {
        return [name, check(name, job)];
      } catch (error) {
        throw new Error(`The job ${quoted(name)} is not valid: ${(error as Error).message}`);
      }
    }),
  );
}
