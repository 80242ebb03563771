import type { Progress } from '../pipelines/local/engine';

/** Shows a progress bar on a terminal while `work` runs. */
export async function withProgress<T>(
  quiet: boolean | undefined,
  work: (onProgress?: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  if (quiet || !process.stderr.isTTY) return work();
  const { SingleBar, Presets } = await import('cli-progress');
  const format = '{stage} {bar} {value}/{total}  {duration_formatted}';
  const bar = new SingleBar(
    { format, stream: process.stderr, clearOnComplete: true, barsize: 30, linewrap: true },
    Presets.shades_classic,
  );
  bar.start(1, 0, { stage: 'start'.padEnd(10) });
  try {
    return await work(({ stage, done, total }) => {
      bar.setTotal(total);
      bar.update(done, { stage: stage.padEnd(10) });
    });
  } finally {
    bar.stop();
  }
}
