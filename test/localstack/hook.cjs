// Loaded into every function's process. It records each AWS call, and kills the process where a test has asked.
const { subscribe } = require('node:diagnostics_channel');
const { appendFileSync, readdirSync, readFileSync, rmSync } = require('node:fs');
const { join } = require('node:path');

const folder = join(process.env.TMPDIR, '../..');
const handler = process.env._HANDLER?.split('.')[1];

subscribe('http.client.request.start', ({ request }) => {
  if (!handler) return;
  const { method, path } = request;
  const call = {
    handler,
    node: process.versions.node,
    method,
    path,
    target: request.getHeader('x-amz-target'),
    range: request.getHeader('range'),
  };
  appendFileSync(join(folder, 'calls'), `${JSON.stringify(call)}\n`);
  for (const name of readdirSync(folder).filter((entry) => entry.startsWith('kill-'))) {
    if (!new RegExp(readFileSync(join(folder, name), 'utf8')).test(`${method} ${path}`)) continue;
    if (name === 'kill-once') rmSync(join(folder, name));
    process.kill(process.pid, 'SIGKILL');
  }
});
