import { database } from '../../data/duckdb/database';
import { Run } from '../run';
import { drain, type Share } from './drain';

let run: Run | undefined;
database();

export default function work(share: Share): Promise<number> {
  run ??= new Run(share.job, share.temp, share.threads);
  return drain(run, share);
}
