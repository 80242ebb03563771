// function.cjs HANDLERS: stands in for Lambda's runtime. It loads the handlers, and answers each call from its parent.
const handlers = require(process.argv[2]);

process.on('message', async ({ handler, request }) => process.send({ result: await handlers[handler](request) }));
