import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { range } from '../../algorithms/arrays';
import { toCsv, transactions } from '../../examples/transactions';
import { file, parquet, run } from '../support';

const NAME = '<script>alert(1)</script>';
const VALUE = '<img src=x onerror=alert(2)>';
const hostile = (rows) =>
  file(
    't.csv',
    toCsv(
      rows.map(({ amount, transaction_id, ...row }) => ({
        ...row,
        [NAME]: amount,
        id: VALUE + transaction_id,
        secret: 'hidden-value',
        planted: row.planted === 'no' ? 'no' : VALUE,
      })),
    ),
  );
const payments = hostile(transactions(6000));
const options = { label: 'planted', id: ['id'], ignore: ['secret'] };

let browser;
beforeAll(async () => {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({
    executablePath,
    args: ['--disable-background-networking', '--disable-component-update', '--disable-sync'],
  });
});
afterAll(() => browser.close());

async function open(out, width) {
  const page = await (await browser.newContext({ offline: true, viewport: { width, height: 900 } })).newPage();
  const problems = [];
  page.on('console', (message) => problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('dialog', (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url().endsWith('/report.html') || problems.push(request.url()));
  await page.goto(`file://${out}/report.html`);
  await page.waitForFunction('[...document.querySelectorAll("figure")].every((figure) => figure.querySelector("svg"))');
  const plots = await page
    .locator('figure:has(svg :is(rect, circle, path))')
    .evaluateAll((figures) => figures.map((figure) => JSON.parse(figure.dataset.chart).kind));
  const [text, content, overflow] = await Promise.all([
    page.innerText('main'),
    page.content(),
    page.evaluate('document.documentElement.scrollWidth > innerWidth'),
  ]);
  return { problems, plots, text, content, overflow };
}

async function predictLater() {
  const later = hostile(transactions(3000, { seed: 1 }).map((row) => ({ ...row, amount: 3 * row.amount })));
  return run('predict', later, { model: (await run('detect', payments, options)).out, id: ['id'] });
}

test.each([
  [
    'detect',
    () => run('detect', payments, options),
    ['histogram', 'bars', 'scatter', 'bars'],
    /is [\d.]+, above the usual/,
  ],
  ['predict', predictLater, ['histogram', 'bars', 'scatter', 'bars'], /values above [\d.]+ went from \d+% to \d+%/],
  ['train', () => run('train', payments, options), ['confusion', 'bars', 'curve', 'curve', 'bars'], /Reduction/],
  [
    'stream',
    () => run('stream', payments, options),
    ['timeline', 'histogram', 'bars', 'scatter', 'bars'],
    /Scores over time/,
  ],
])(
  "the report of %s draws its plots offline, wide and narrow, and shows users' text as text",
  async (_, make, plots, words) => {
    const { out } = await make();
    for (const width of [1200, 380]) {
      const page = await open(out, width);
      expect(page).toMatchObject({ problems: [], plots, overflow: false, text: expect.stringMatching(words) });
      expect([page.text.includes(NAME), page.text.includes(VALUE), page.content.includes('hidden-value')]).toEqual([
        true,
        true,
        false,
      ]);
    }
  },
);

test('a report of many long names and values stays under 2 MB', async () => {
  const columns = [...range(900)].map((n) => `repeat('<', 3000) || hash(i, ${n}) % 3 AS "${'&'.repeat(2000)}${n}"`);
  const { out } = await run('detect', await parquet(`SELECT ${columns.join()} FROM range(120) t(i)`), {
    top: 100,
    trees: 5,
    keep: ['none'],
  });
  expect(statSync(`${out}/report.html`).size).toBeLessThan(2e6);
  expect((await open(out, 1200)).problems).toEqual([]);
});
