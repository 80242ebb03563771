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
