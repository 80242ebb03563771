/** Compiles the kernels to WebAssembly, then bundles each entry point into dist/. */
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

function compileKernels(): void {
  const flags = '-O3 --converge --noAssert --enable simd --runtime stub --importMemory --noExportMemory --use abort=';
  const wasm = 'dist/kernels.wasm';
  execFileSync(
    process.execPath,
    [
      require.resolve('assemblyscript/bin/asc'),
      'algorithms/kernels/assembly/index.ts',
      '-o',
      wasm,
      ...flags.split(' '),
    ],
    { stdio: 'inherit' },
  );
  writeFileSync('algorithms/kernels/compiled.json', JSON.stringify({ base64: readFileSync(wasm, 'base64') }));
  rmSync(wasm);
}

compileKernels();
buildSync({
  entryPoints: { cli: 'cli/main.ts', worker: 'pipelines/local/worker.ts' },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  define: { 'import.meta.url': '__filename' },
  external: ['@duckdb/node-bindings', '@aws-sdk/*', '#worker'],
  minifyWhitespace: true,
  logLevel: 'warning',
});
chmodSync('dist/cli.js', 0o755);
