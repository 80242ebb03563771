/** Measures what a run uses, and prices it. */
import { s3Usage } from '../../data/store/s3';
import type { Batch } from './batches';
import type { Usage } from './protocol';

export const NO_USAGE: Usage = {
  gbSeconds: 0,
  invocations: 0,
  writes: 0,
  reads: 0,
  bytesRead: 0,
  transitions: 0,
  peakMegabytes: 0,
};
const KEYS = Object.keys(NO_USAGE) as (keyof Usage)[];

export function addUsage(a: Usage, b: Partial<Usage>): Usage {
  const total = { ...a };
  for (const key of KEYS) total[key] = key === 'peakMegabytes' ? Math.max(a[key], b[key] ?? 0) : a[key] + (b[key] ?? 0);
  return total;
}

/** Starts to measure one invocation. The result says what it has used so far. */
export function meter(): () => Usage {
  const started = performance.now();
  const before = { ...s3Usage };
  return () => ({
    gbSeconds:
      Math.ceil(((performance.now() - started) * Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE)) / 1024) / 1000,
    invocations: 1,
    writes: s3Usage.writes - before.writes,
    reads: s3Usage.reads - before.reads,
    bytesRead: s3Usage.bytesRead - before.bytesRead,
    transitions: 0,
    peakMegabytes: Math.round(process.resourceUsage().maxRSS / 1024),
  });
}

/** A call's usage goes in the name of an empty object, so that one listing sums a thousand of them. */
export function receiptName({ start, end }: Batch, usage: Usage): string {
  return [start, end, ...KEYS.map((key) => usage[key])].join('_');
}

export function parseReceipt(name: string): Batch & { usage: Usage } {
  const [start, end, ...values] = name.split('_').map(Number);
  return { start, end, usage: Object.fromEntries(KEYS.map((key, i) => [key, values[i]])) as unknown as Usage };
}
