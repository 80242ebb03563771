import { gzipSync } from 'node:zlib';
import { file, rowsOf, run, scoresOf } from './support';

const HEADER = ['day', 'city', 'amount', 'items', 'paid'];
const ROWS = Array.from({ length: 60 }, (_, i) => [
  `2026-03-${String(1 + (i % 28)).padStart(2, '0')}`,
  ['Oslo', 'Łódź', 'NA'][i % 3],
  i === 9 ? '' : `${900 + 37 * i}.25`,
  String(i % 7),
  String(i % 4 === 0),
]);

const text = (rows = ROWS, { separator = ',', end = '\n', header = HEADER } = {}) =>
  [header, ...rows].map((row) => row.join(separator) + end).join('');
const changed = (column, change) => ROWS.map((row) => row.with(column, change(row[column])));
const quote = (cell) => `"${cell}"`;
const day = (format) => changed(0, (iso) => iso.replace(/(\d+)-(\d+)-(\d+)/, format));
const thousands = (amount) => amount.replace(/(\d)(\d{3})\./, '$1,$2.');

const OBJECTS = ROWS.map(([day, city, amount, items, paid]) =>
  JSON.stringify({
    day,
    city,
    amount: amount ? Number(amount) : undefined,
    items: Number(items),
    paid: paid === 'true',
  }),
);

async function read(content, options = {}) {
  const summary = await run('detect', file('t.csv', content), { trees: 5, ...options });
  return { ...summary, values: await rowsOf(summary.out) };
}

describe('the same result as the clean file', () => {
  let clean;
  beforeAll(async () => {
    clean = await read(text());
  });

  test('which is read with the right types', () => {
    expect(clean.columns.map(({ type }) => type)).toEqual(['DATE', 'VARCHAR', 'DOUBLE', 'BIGINT', 'BOOLEAN']);
    expect(clean.values[2]).toMatchObject({ day: '2026-03-03', city: 'NA', amount: 974.25, items: '2', paid: false });
  });

  test.each([
    ['semicolons', text(ROWS, { separator: ';' })],
    ['tabs', text(ROWS, { separator: '\t' })],
    [
      'spaces',
      text(
        ROWS.map((row) => row.with(2, row[2] || '?')),
        { separator: ' ' },
      ),
      { delimiter: ' ' },
    ],
    ['bars', text(ROWS, { separator: '|' })],
    ['spaces after commas', text(ROWS, { separator: ', ' })],
    [
      'decimal commas',
      text(
        changed(2, (amount) => amount.replace('.', ',')),
        { separator: ';' },
      ),
    ],
    ['grouped digits', text(changed(2, (amount) => quote(thousands(amount))))],
    [
      'grouped digits, decimal commas and a currency',
      text(
        changed(
          2,
          (amount) => amount && `${thousands(amount).replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.'))} €`,
        ),
        { separator: ';' },
      ),
    ],
    ['a BOM and CRLF', `\ufeff${text(ROWS, { end: '\r\n' })}`],
    ['mixed line ends', text().replace('\n', '\r\n')],
    ['no final line end', text().trimEnd()],
    [
      'everything in quotes',
      text(
        ROWS.map((row) => row.map(quote)),
        { header: HEADER.map(quote) },
      ),
    ],
    ['a title', `Sales report\nMade on 1 April, by the shop\n\n${text()}`],
    ['a title padded with separators', `Sales report,,,,\n,,,,\n${text()}`],
    ['a sep= line', `sep=;\n${text(ROWS, { separator: ';' })}`],
    ['empty rows', `\n${text(ROWS.toSpliced(20, 0, [''], ['', '', '', '', '']))},,,,\n  \n\n`],
    ['a separator at the end of every line', text(ROWS, { end: ',\n' })],
    ['a separator at the end of the rows alone', text(ROWS.map((row) => [...row, '']))],
    ...['?', 'na', 'N/A', 'NULL', ' '].map((word) => [
      `"${word}" for missing`,
      text(changed(2, (amount) => amount || word)),
    ]),
    ['TRUE and FALSE', text(changed(4, (paid) => paid.toUpperCase()))],
    ['day-first dates', text(day('$3/$2/$1'))],
    ['month-first dates', text(day('$2/$3/$1'))],
    ['dotted dates', text(day('$3.$2.$1'))],
    ['two-digit years', text(day('$3/$2/26'))],
    ['month names', text(day('$3-Mar-$1'))],
    ['long month names', text(day('"March $3, $1"'))],
    ['a row of totals', `${text()}Total,,99999.5,174,\n`],
    ['units', text(changed(2, (amount) => amount && `${amount} EUR`))],
    ['JSON Lines', OBJECTS.join('\r\n')],
    ['gzipped JSON Lines with a BOM', gzipSync(`\ufeff${OBJECTS.join('\n')}\n\n`)],
    ['a JSON array', `[\n${OBJECTS.join(',\n')}\n]`],
    ['gzip', gzipSync(text())],
    ['a stated encoding', Buffer.from(`\ufeff${text()}`, 'utf16le'), { encoding: 'utf-16le' }],
  ])('with %s', async (_, content, options = {}) => {
    expect((await read(content, options)).values).toEqual(clean.values);
  });

  test('with no header', async () => {
    const { out, columns, warnings } = await read(text().replace(/.*\n/, ''));
    expect([columns[0].name, warnings]).toEqual(['column1', [expect.stringMatching(/no header/)]]);
    expect(await scoresOf(out)).toEqual(await scoresOf(clean.out));
  });
});

const long = (late, early = (i) => i % 97) =>
  `n,x\n${Array.from({ length: 40_000 }, (_, i) => `${i === 39_000 ? late : early(i)},${i % 11}`).join('\n')}\n`;

test.each([
  ['a fraction', long('1.5'), 'DOUBLE', 1.5],
  ['a leading zero', long('00501'), 'VARCHAR', '00501'],
  ['a number too long for 64 bits', long('123456789012345678901234'), 'VARCHAR', '123456789012345678901234'],
  ['a number too long for a double', long('9007199254740993'), 'BIGINT', '9007199254740993'],
  ['the first value of a column', long('7', () => 'NA'), 'BIGINT', '7'],
  ['a time among dates', long('2026-01-02 03:04:05', () => '2026-01-01'), 'TIMESTAMP', '2026-01-02 03:04:05'],
  [
    'nanoseconds',
    long('2026-01-02 03:04:05.123456789', () => '2026-01-01 00:00:01'),
    'TIMESTAMP_NS',
    '2026-01-02 03:04:05.123456789',
  ],
  ['the only date that settles the order', long('01/13/2026', () => '01/02/2026'), 'DATE', '2026-01-13'],
])('%s late in a file keeps its value', async (_, content, type, value) => {
  const { columns, values } = await read(content);
  expect([columns[0].type, values[39_000].n, values.length]).toEqual([type, value, 40_000]);
});

test.each([
  ['a stray word among numbers', long('12x'), /t\.csv, data row 39,001: column "n" has "12x", which is not a number/],
  ['a stray word in a short file', text(ROWS.with(4, ROWS[4].with(2, '12x'))), /data row 5: column "amount" has "12x"/],
  ['a day that does not exist', text(ROWS.with(4, ROWS[4].with(0, '2026-02-31'))), /"2026-02-31", which is not a date/],
  ['a short line', long('1\n2'), /line 39,002: found 1 values where the table has 2 columns/],
  ['a long line', long('1,2'), /line 39,002: found 3 values/],
  ['a quote that is never closed', long('"1'), /quote opened after line 39,001 is never closed/],
  [
    'dates that read both ways',
    text(day('01/02/$1')),
    /"01\/02\/2026" could be day first or month first.*--date-order/,
  ],
  ['commas that read both ways', 'a\tb\n1,234\t1\n5,678\t2\n', /"1,234" could mark decimals or thousands/],
  [
    'another encoding',
    Buffer.from('city,n\nZürich,1\nBern,2\n', 'latin1'),
    /neither Parquet nor UTF-8 text.*--encoding/,
  ],
  ['a cut-off line of JSON', `${OBJECTS.join('\n')}\n{"day": "20`, /not valid JSON Lines.*line 6[12]/],
  ['a JSON key in two cases', `${OBJECTS.join('\n')}\n{"City": "Bern"}`, /"City" is also spelled in another case/],
  ['JSON nested too deep', `{"a": ${'['.repeat(5000)}1${']'.repeat(5000)}}\n{"a": null}`, /nested more than 32 levels/],
  ['a cut-off gzip file', gzipSync(long('1', (i) => Math.sin(i))).subarray(0, 250_000), /damaged gzip file/],
])('%s is refused', async (_, content, message) => {
  await expect(read(content)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
});

test.each([
  [{ missing: ['12x'] }, null],
  [{ type: ['n=text'] }, '12x'],
  [{ ignore: ['n'] }, '12x'],
])('%j settles a stray word', async (options, value) => {
  expect((await read(long('12x'), options)).values[39_000].n).toBe(value);
});

test.each([
  ['NA', 'DOUBLE', null],
  ['NaN', 'DOUBLE', null],
  [' 2.5 ', 'DOUBLE', 2.5],
  ['"1,234.5"', 'DOUBLE', 1234.5],
  ['12345678901234567', 'VARCHAR', '12345678901234567'],
])('%s, long after plain decimals, is read by the full rules', async (late, type, value) => {
  const { columns, values } = await read(long(late, (i) => `${i % 1000}.25`));
  expect([columns[0].type, values[39_000].n]).toEqual([type, value]);
});

test('codes of which many have a letter are text, with a warning', async () => {
  const { columns, warnings } = await read(long('1', (i) => (i % 20 ? i : `C${i}`)));
  expect([columns[0].type, warnings]).toEqual(['VARCHAR', [expect.stringMatching(/has "C0".*read as text/)]]);
});

test('repeated and blank names are made distinct, and the summary says so', async () => {
  const { columns } = await read(text(ROWS, { header: ['a', 'A', '', 'a_1', 'a'] }));
  expect(columns.map(({ name }) => name)).toEqual(['a', 'A_2', 'column3', 'a_1', 'a_3']);
  expect(columns[1].changes).toEqual(['renamed from "A"']);
});

test('quoted separators, quotes and line ends stay in their values', async () => {
  const { values } = await read(text(changed(1, (city) => `"${city}; ""old"",\ntown"`)));
  expect([values.length, values[0].city]).toEqual([60, 'Oslo; "old",\ntown']);
});

test('JSON keeps its long numbers, lists and objects, and a key that comes late', async () => {
  const lines = ROWS.map(
    (_, i) =>
      `{"id": 900719925474099${i % 10}, "tags": ["a"], "at": {"day": "01/02/2026"}${i === 59 ? ', "late": 1' : ''}}`,
  );
  const { values } = await read(lines.join('\n'));
  expect(values[3]).toMatchObject({ id: '9007199254740993', tags: ['a'], at: { day: '01/02/2026' }, late: null });
  expect(values[59].late).toBe('1');
});
