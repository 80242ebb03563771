import { type MessagePort, parentPort } from 'node:worker_threads';
import { database } from '../../data/duckdb/database';
import { Run } from '../run';
import { drain, type Share } from './drain';
import type { Reply } from './helper';

const port = parentPort as MessagePort;
let run: Run | undefined;
database();

port.on('message', async (share: Share | null) => {
  if (!share) return port.close();
  run ??= new Run(share.job, share.temp, share.threads);
  const reply: Reply = await drain(run, share).then(
    (done) => ({ done }),
    // An error that is sent whole loses its name and its code.
    (error: Error) => ({ done: 0, error: { ...error, name: error.name, message: error.message, stack: error.stack } }),
  );
  port.postMessage(reply);
});
