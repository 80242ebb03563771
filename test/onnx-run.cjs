// onnx-run.cjs MODEL < {name: values}: prints onnxruntime's outputs. It runs apart, since jest's globals confuse it.
const { readFileSync } = require('node:fs');
const { env, InferenceSession, Tensor } = require('onnxruntime-web');

async function main() {
  env.wasm.numThreads = 1;
  const session = await InferenceSession.create(readFileSync(process.argv[2]));
  const columns = JSON.parse(readFileSync(0, 'utf8'));
  const feeds = session.inputMetadata.map(({ name, type }) => {
    const values = columns[name];
    return [
      name,
      new Tensor(
        type,
        type === 'string'
          ? values.map((value) => String(value ?? ''))
          : Float64Array.from(values, (value) => value ?? Number.NaN),
      ),
    ];
  });
  const outputs = Object.entries(await session.run(Object.fromEntries(feeds)));
  console.log(JSON.stringify(Object.fromEntries(outputs.map(([name, { data }]) => [name, [...data]]))));
}

main();
