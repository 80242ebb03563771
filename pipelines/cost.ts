import type { Usage } from './cloud/protocol';

export interface Cost extends Usage {
  dollars: number;
}

/** AWS's list prices in us-east-1, in dollars for one. */
const PRICES = {
  gbSecond: { x64: 0.0000166667, arm64: 0.0000133334 },
  invocation: 0.2 / 1e6,
  transition: 0.025 / 1000,
  write: 0.005 / 1000,
  read: 0.0004 / 1000,
};

export function costOf(usage: Usage, architecture: string): Cost {
  const dollars =
    usage.gbSeconds * PRICES.gbSecond[architecture === 'arm64' ? 'arm64' : 'x64'] +
    usage.invocations * PRICES.invocation +
    usage.transitions * PRICES.transition +
    usage.writes * PRICES.write +
    usage.reads * PRICES.read;
  return { dollars: Number(dollars.toPrecision(3)), ...usage, gbSeconds: Number(usage.gbSeconds.toFixed(3)) };
}

/**
 * A rough price of `detect` before it runs. Each shard is read twice and written once, at about 78 MB/s, and takes about
 * 15 ns of a 3 GB function for each decoded byte. The counts are those measured on LocalStack.
 */
export function estimateCost({
  bytes,
  decodedBytes,
  shards,
}: {
  bytes: number;
  decodedBytes: number;
  shards: number;
}): Cost {
  const fanOut = bytes > 8 << 20 ? 1 : 0;
  const tasks = fanOut * (2 * shards + 12);
  const seconds = 2 + 0.3 * tasks + (3 * bytes) / 78e6 + 15e-9 * decodedBytes;
  const requests = { writes: 45 + 12 * shards, reads: 30 + 12 * shards + bytes / 4e6, bytesRead: 2 * bytes };
  return costOf(
    {
      gbSeconds: 3 * seconds,
      invocations: 1 + tasks + 6 * fanOut,
      transitions: 5 + 3 * tasks + 18 * fanOut,
      ...requests,
      peakMegabytes: 0,
    },
    'x64',
  );
}
