/** Projects the time and cost of `detect` on AWS from what one shard takes. docs/speed.md explains the assumptions. */
import { sum } from '../algorithms/arrays';
import { alertCap } from '../data/results/alerts';
import { planBatches, SMALL_INPUT_BYTES, TRANSITIONS } from './cloud/batches';
import type { Usage } from './cloud/protocol';
import { type Cost, costOf } from './cost';
import { countGroups } from './gather';

/** What a task takes: seconds of one core, and S3 requests. */
export interface Work {
  cpuSeconds: number;
  reads: number;
  writes: number;
}

/** `sample` and `score` are for a shard of `shardBytes` once decoded. `rest` is all else in a run of a few shards. */
export interface Profile {
  shardBytes: number;
  sample: Work;
  score: Work;
  rest: Work;
  flaggedShare: number;
}

export interface Size {
  rows: number;
  bytes: number;
  decodedBytes: number;
  shards: number;
}

/** From `npm run bench:cloud`. */
const MEASURED: Profile = {
  shardBytes: 64e6,
  sample: { cpuSeconds: 0.38, reads: 8.6, writes: 1.1 },
  score: { cpuSeconds: 1.53, reads: 8.6, writes: 9.1 },
  rest: { cpuSeconds: 1.44, reads: 71, writes: 32 },
  flaggedShare: 0.0032,
};

const ASSUMED = {
  bytesASecond: 78e6,
  /** A function's core against the one that was measured. */
  slowdown: 2,
  /** For each few requests, which are made side by side. */
  latencySeconds: 0.03,
  requestsAtOnce: 3,
  /** To start a Map and its functions, and to end it. */
  mapSeconds: 4,
  callsASecond: 100,
};

/** A stage whose tasks each take `work`, and move `bytes` to or from S3. */
interface Step extends Work {
  tasks: number;
  bytes: number;
  brief?: boolean;
}

function secondsOf({ cpuSeconds, reads, writes, bytes }: Step): number {
  const waits = Math.ceil((reads + writes) / ASSUMED.requestsAtOnce);
  return ASSUMED.slowdown * cpuSeconds + bytes / ASSUMED.bytesASecond + waits * ASSUMED.latencySeconds;
}

/** The stages that fan out, and the coordinator's own work between them. */
function stepsOf({ rows, bytes, decodedBytes, shards }: Size, profile: Profile): { maps: Step[]; serial: Step[] } {
  const scan = (work: Work, passes: number): Step => ({
    ...work,
    cpuSeconds: (work.cpuSeconds * decodedBytes) / shards / profile.shardBytes,
    tasks: shards,
    bytes: (passes * bytes) / shards,
    brief: true,
  });
  const rowBytes = decodedBytes / Math.max(1, rows);
  /** Merges of the outputs of `parts` tasks, each with the alerts among so many rows. */
  const merge = (tasks: number, parts: number, among: number): Step => {
    const alertBytes = parts * rowBytes * Math.min(alertCap({ rowBytes }), among * profile.flaggedShare);
    const cpuSeconds = (profile.score.cpuSeconds * alertBytes) / profile.shardBytes;
    return { tasks, cpuSeconds, reads: parts * (among ? 2 : 1), writes: 2, bytes: alertBytes };
  };
  const groups = countGroups(shards);
  const parts = groups || shards;
  const read = { tasks: Math.ceil(bytes / 1e9), cpuSeconds: 0.1, reads: 20, writes: 1, bytes: 1e6 };
  const grouped = groups ? [merge(groups, shards / groups, 0), merge(groups, shards / groups, rows / shards)] : [];
  const stages = [read, scan(profile.sample, 1), scan(profile.score, 2), ...grouped];
  const fansOut = ({ tasks }: Step): boolean => tasks > 1 && bytes > SMALL_INPUT_BYTES;
  const own = [{ ...profile.rest, tasks: 1, bytes: 20e6 }, merge(1, parts, 0), merge(1, parts, rows / parts)];
  return { maps: stages.filter(fansOut), serial: [...stages.filter((step) => !fansOut(step)), ...own] };
}

export function project(
  size: Size,
  { concurrency = 8, memoryMb = 3008, profile = MEASURED } = {},
): Cost & { seconds: number; serialSeconds: number } {
  const { maps, serial } = stepsOf(size, profile);
  const calls = maps.map(({ tasks, brief = false }) => planBatches(tasks, concurrency, brief).length);
  const mapSeconds = maps.map((step, i) => {
    const working = Math.ceil(step.tasks / Math.min(concurrency, calls[i])) * secondsOf(step);
    return ASSUMED.mapSeconds + calls[i] / ASSUMED.callsASecond + working;
  });
  const total = (value: (step: Step) => number): number =>
    sum([...maps, ...serial].map((step) => step.tasks * value(step)));
  const usage: Usage = {
    gbSeconds: ((total(secondsOf) + sum(calls.map((count) => Math.min(count, concurrency)))) * memoryMb) / 1024,
    invocations: 1 + maps.length + sum(calls),
    reads: Math.round(total((step) => step.reads)),
    writes: Math.round(total((step) => step.writes)) + sum(calls),
    bytesRead: 2 * size.bytes,
    transitions: TRANSITIONS.run + TRANSITIONS.stage * maps.length + TRANSITIONS.call * sum(calls),
    peakMegabytes: 0,
  };
  const serialSeconds = sum(serial.map((step) => step.tasks * secondsOf(step)));
  return { ...costOf(usage, 'x64'), seconds: serialSeconds + sum(mapSeconds), serialSeconds };
}
