// A function's process under process_executor.py: a line of JSON in for each invocation, and a line out in reply.
const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { createInterface } = require('node:readline');

const { _HANDLER, LAMBDA_TASK_ROOT } = process.env;
const [file, name] = _HANDLER.split('.');

function reply(error, body) {
  writeFileSync(Number(process.argv[2]), `${JSON.stringify({ error, body: JSON.stringify(body ?? null) })}\n`);
}

createInterface({ input: process.stdin })
  .on('close', () => process.exit())
  .on('line', async (line) => {
    try {
      const handler = require(join(LAMBDA_TASK_ROOT, file))[name];
      reply(false, await handler(JSON.parse(JSON.parse(line).payload || '{}')));
    } catch (error) {
      reply(true, { errorType: error.name, errorMessage: error.message, trace: error.stack?.split('\n') });
    }
  });
