import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toCsv, transactions } from '../../examples/transactions';
import { checkJobs } from '../../infra/jobs';
import { devDependencies } from '../../package.json';
import { fresh, write } from '../support';

const ROOT = join(__dirname, '../..');
const PAGES = [
  'README.md',
  ...readdirSync(`${ROOT}/docs`)
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** The fenced blocks of a page whose opening fence says just this. `sh norun` marks those that need AWS or a clone. */
function blocksOf(page, kind) {
  return [...readFileSync(`${ROOT}/${page}`, 'utf8').matchAll(/^```(.*)\n([\s\S]*?)^```$/gm)]
    .filter(([, own]) => own === kind)
    .map(([, , code]) => code);
}

function sh(cwd, script, more = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?!config)|^npm_config_(local_)?prefix/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), PATH: `${cwd}/node_modules/.bin:${process.env.PATH}`, ...more };
  try {
    return execFileSync('bash', ['-euo', 'pipefail', '-c', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  } catch (error) {
    throw new Error(`${script}\n${error.stdout}\n${error.stderr}`);
  }
}

function tarball() {
  const folder = fresh();
  mkdirSync(folder);
  sh(ROOT, `npm pack --ignore-scripts --pack-destination '${folder}'`);
  return `${folder}/${readdirSync(folder)[0]}`;
}

describe.each([
  ["npm pack's tarball", tarball, PAGES],
  ['a git URL', () => `git+file://${ROOT}`, ['docs/command.md']],
])('installed in an empty folder from %s', (_, source, pages) => {
  const home = fresh('app');
  const compile = (name, code) => {
    write(`${home}/${name}.mts`, code);
    sh(home, `'${ROOT}/node_modules/.bin/tsc' ${name}.mts --strict --module nodenext --target es2022 --types node`);
    return `node ${name}.mjs`;
  };
  beforeAll(() => {
    write(`${home}/package.json`, '{}');
    write(`${home}/transactions.csv`, toCsv(transactions(4000)));
    sh(home, `npm install '${source()}' @types/node@${devDependencies['@types/node']}`);
  }, 600_000);

  test('it comes without the CDK', () => {
    expect(
      ['shardwood', 'aws-cdk-lib', 'constructs'].map((name) => existsSync(`${home}/node_modules/${name}`)),
    ).toEqual([true, false, false]);
  });

  test.each(pages.flatMap((page) => blocksOf(page, 'sh').map((script) => [page, script])))(
    'a shell example of %s runs',
    (_, script) => {
      expect(sh(home, `rm -rf results\n${script}`)).not.toBe('');
    },
  );

  test.each(PAGES.flatMap((page) => blocksOf(page, 'ts').map((code, i) => [page, i, code])))(
    'in %s, library example %d type-checks and runs',
    (_, i, code) => {
      expect(sh(home, compile(`example${i}`, code))).not.toMatch(/undefined|NaN|^$/);
    },
  );

  test('its types refuse a wrong option', () => {
    expect(() =>
      compile('wrong', "import { detect } from 'shardwood';\ndetect('a', { out: 'b', method: 'magic' });"),
    ).toThrow(/'"magic"' is not assignable/);
  });

  test('loadModel loads no native library and no SDK', () => {
    const loaded = sh(
      home,
      `node -p "require('shardwood').loadModel('from-code/model.shardwood') && Object.keys(require.cache).join()"`,
    );
    expect(loaded).toContain('shardwood');
    expect(loaded).not.toMatch(/duckdb|aws/);
  });

  test('a short CDK app synthesizes', () => {
    sh(home, `npm install aws-cdk-lib@${devDependencies['aws-cdk-lib']} constructs@${devDependencies.constructs}`);
    sh(home, compile('app', blocksOf('docs/library.md', 'ts cdk')[0]), { CDK_OUTDIR: 'cdk.out' });
    expect(readFileSync(`${home}/cdk.out/Fraud.template.json`, 'utf8')).toContain('AWS::StepFunctions::StateMachine');
    expect(sh(home, 'ls cdk.out/asset.*')).toMatch(/duckdb\.node\nhandlers\.js\nlibduckdb\.so/);
  });
});

test("the docs' jobs are valid", () => {
  expect(Object.keys(checkJobs(JSON.parse(blocksOf('docs/deployment.md', 'json jobs')[0])))).toContain('daily');
});
