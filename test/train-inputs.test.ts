import { range } from '../algorithms/arrays';
import { Random } from '../algorithms/random';
import { file, fresh, parquet, rowsOf, run } from './support';

const train = (input, options = {}) => run('train', input, { label: 'label', trees: 30, ...options });
const table = (select, rows = 1000, path = undefined) => parquet(`SELECT ${select} FROM range(${rows}) t(i)`, path);
const X = 'hash(i) % 1000 / 7 AS x';

test('in a file sorted by label, the row number is left out, and a column that gives the label away gets a warning', async () => {
  const { columns, warnings } = await train(
    await table(`i AS n, ${X}, if(i < 500, 'kept', 'refunded') AS outcome, i < 500 AS label`),
  );
  expect(columns[0].role).toBe('identifier');
  expect(warnings).toEqual([expect.stringContaining('"outcome"')]);
});

test('a class of one row trains, and rows with no label are predicted but not learned from', async () => {
  const { out, classes } = await train(
    await table(
      `${X}, CASE WHEN i = 0 THEN 'lone' WHEN i % 10 = 1 THEN NULL WHEN x < 70 THEN 'low' ELSE 'high' END AS label`,
    ),
  );
  expect([classes.map(({ value }) => value), classes.reduce((total, { rows }) => total + rows, 0)]).toEqual([
    ['high', 'lone', 'low'],
    900,
  ]);
  const unlabelled = (await rowsOf(out)).filter(({ label }) => label === null);
  expect(unlabelled.filter(({ x, prediction }) => prediction === (x < 70 ? 'low' : 'high')).length).toBeGreaterThan(95);
});

test.each([
  ['1700000001', '1700000060'],
  ['0', '1e-7'],
  ['1', 'nextafter(1::DOUBLE, 2)'],
])('%s and %s are told apart, in training and by the saved model', async (a, b) => {
  const input = await table(
    `CASE i % 3 WHEN 0 THEN ${a} WHEN 1 THEN ${b} ELSE -1e308 END::DOUBLE AS x, i % 3 AS label`,
  );
  const trained = await train(input);
  expect([trained.metrics.accuracy, (await run('predict', input, { model: trained.out })).metrics.accuracy]).toEqual([
    1, 1,
  ]);
});

test('classes that look like spellings of one get a warning', async () => {
  const { warnings } = await train(await table(`${X}, ['good', 'Good.', 'bad'][i % 3 + 1] AS label`));
  expect(warnings).toContainEqual(expect.stringMatching(/"Good\.", "good" look like spellings of one/));
});

test('one file and many give the same model', async () => {
  const select = `${X}, 'k' || hash(i, 1) % 7 AS k, x + hash(i, 2) % 50 > 90 AS label`;
  const folder = fresh('parts');
  for (const [part, where] of ['i < 7', 'i >= 7'].entries())
    await parquet(`SELECT ${select} FROM range(1000) t(i) WHERE ${where}`, `${folder}/${part}.parquet`);
  expect((await train(folder)).model.hash).toBe((await train(await table(select))).model.hash);
});

describe('svmlight', () => {
  const text = [...range(40)].map((i) => `${i % 2 ? '+1' : '-1'} ${1 + (i % 2)}:1 7:${i / 8} 90:-2e-1\n`).join('');

  test.each(['detect', 'stream'])('is refused by %s', async (pipeline) => {
    await expect(run(pipeline, file('t.svmlight', text))).rejects.toThrow(/only train can use/);
  });

  test('that is changed at random trains, or is refused clearly', async () => {
    const random = new Random(0, 'svmlight fuzz');
    const pieces = [
      ':',
      ' ',
      '\n',
      '-',
      '#',
      'e9',
      'nan',
      'qid:',
      '4294967296',
      '2147483647',
      '1e999',
      '\0',
      '\r',
      'é',
      ',',
      '\x01',
    ];
    const outcomes = new Set();
    for (const _ of range(80)) {
      const at = random.below(text.length);
      const changed = text.slice(0, at) + pieces[random.below(pieces.length)] + text.slice(at + random.below(3));
      outcomes.add(
        await train(file('t.svmlight', changed), { trees: 2, reduction: 'none' }).then(
          () => 'trained',
          (error) => (error.name === 'InputError' ? 'refused' : error.stack),
        ),
      );
    }
    expect(outcomes).toEqual(new Set(['trained', 'refused']));
  });
});
