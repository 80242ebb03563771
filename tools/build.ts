/** Compiles the kernels to WebAssembly, then bundles each entry point into dist/, with the library's types. */
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type BuildOptions, buildSync } from 'esbuild';

function runTool(name: string, script: string, args: string[]): void {
  execFileSync(process.execPath, [`node_modules/${name}/${script}`, ...args], { stdio: 'inherit' });
}

function compileKernels(): void {
  const flags =
    '-O3 --converge --noAssert --enable simd --runtime stub --importMemory --noExportMemory --use abort= --disableWarning 112';
  const wasm = 'dist/kernels.wasm';
  runTool('assemblyscript', 'bin/asc.js', ['algorithms/kernels/assembly/index.ts', '-o', wasm, ...flags.split(' ')]);
  writeFileSync('algorithms/kernels/compiled.json', JSON.stringify({ base64: readFileSync(wasm, 'base64') }));
  rmSync(wasm);
}

/** The script and style that every report carries. */
function compilePage(): void {
  const [script, style] = ['draw.ts', 'style.css'].map(
    (name) =>
      buildSync({ entryPoints: [`report/page/${name}`], bundle: true, minify: true, write: false }).outputFiles[0].text,
  );
  writeFileSync('report/compiled.json', JSON.stringify({ script, style }));
}

/** Libraries are bundled because one file starts much faster than hundreds. */
function bundle(options: BuildOptions): void {
  buildSync({
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    define: { 'import.meta.url': '__filename' },
    minifyWhitespace: true,
    logLevel: 'warning',
    ...options,
  });
}

compileKernels();
compilePage();
bundle({
  entryPoints: {
    cli: 'cli/main.ts',
    worker: 'pipelines/local/worker.ts',
    index: 'library/index.ts',
    model: 'library/model.ts',
    cdk: 'infra/shardwood.ts',
    app: 'infra/app.ts',
  },
  external: ['@duckdb/node-bindings', '@aws-sdk/*', 'aws-cdk-lib', 'constructs', '#worker', '#handlers'],
});
// The functions carry the SDK that was tested, and find DuckDB beside them.
bundle({
  entryPoints: { 'lambda/handlers': 'functions/handlers.ts' },
  alias: { '@duckdb/node-bindings': './functions/duckdb.cjs' },
  external: ['./duckdb.node'],
});
chmodSync('dist/cli.js', 0o755);
runTool('typescript', 'bin/tsc', ['-p', 'tools/declarations.json']);
