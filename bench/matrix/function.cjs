// function.cjs HANDLERS: stands in for Lambda's runtime. It answers each call from its parent, and says what that took.
const { subscribe } = require('node:diagnostics_channel');

const handlers = require(process.argv[2]);
let requests;

subscribe('http.client.request.start', ({ request: { method, path } }) => {
  requests[/GET|HEAD/.test(method) && !path.includes('list-type') ? 'reads' : 'writes']++;
});

process.on('message', async ({ handler, request }) => {
  requests = { reads: 0, writes: 0 };
  const before = process.cpuUsage();
  const result = await handlers[handler](request);
  const { user, system } = process.cpuUsage(before);
  process.send({ result, work: { cpuSeconds: (user + system) / 1e6, ...requests } });
});
