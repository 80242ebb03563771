/** `npm run demo`: generates a table of payments, and runs the built command on it. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { toCsv, transactions } from './transactions';

const rows = transactions(100_000).map(({ planted, ...row }) => ({ ...row, planted: planted !== 'no' }));
mkdirSync('shardwood-demo', { recursive: true });
writeFileSync('shardwood-demo/transactions.csv', toCsv(rows));
console.log(`Generated 100,000 card payments, with ${rows.filter(({ planted }) => planted).length} planted frauds.`);

const args =
  'detect shardwood-demo/transactions.csv --out shardwood-demo/results --id transaction_id --label planted --overwrite';
console.log(`$ shardwood ${args}\n`);
execFileSync(process.execPath, ['dist/cli.js', ...args.split(' ')], { stdio: 'inherit' });
