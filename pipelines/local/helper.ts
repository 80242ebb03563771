import { Worker } from 'node:worker_threads';
import type { Share } from './drain';

export interface Reply {
  done: number;
  error?: object;
}

/**
 * A worker thread that helps with stages. It is asked to end and never terminated, as a pool would do: terminating
 * a thread in the middle of a DuckDB call aborts the whole process.
 */
export class Helper {
  private readonly worker = new Worker(require.resolve('#worker'));
  private readonly ended = new Promise((resolve) => this.worker.once('exit', resolve));
  private readonly waiting: ((reply: Reply) => void)[] = [];
  private crash?: Error;

  constructor() {
    this.worker.on('message', (reply: Reply) => this.waiting.shift()?.(reply));
    this.worker.on('error', (error) => {
      this.crash = error;
      for (const answer of this.waiting.splice(0)) answer({ done: 0 });
    });
  }

  /** Takes tasks until none is left, and returns how many it ran. */
  async drain(share: Share): Promise<number> {
    if (this.crash) throw this.crash;
    this.worker.postMessage(share);
    const { done, error } = await new Promise<Reply>((answer) => this.waiting.push(answer));
    if (this.crash || error) throw this.crash ?? Object.assign(new Error(), error);
    return done;
  }

  async close(): Promise<void> {
    this.worker.postMessage(null);
    await this.ended;
  }
}
