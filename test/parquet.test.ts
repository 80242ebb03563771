import { appendFileSync } from 'node:fs';
import { ParquetReader, ParquetSchema, ParquetWriter } from 'parquetjs-lite';
import { readParquet } from '../data/duckdb/sql';
import { fresh, parquet, rowsOf, run, sql, write } from './support';

const X = 'hash(i) % 100 / 3 AS x';
const some = (select, path) => parquet(`SELECT ${select} FROM range(50) t(i)`, path);

test('reads what parquetjs-lite wrote, and parquetjs-lite reads the result', async () => {
  const path = fresh('t.parquet');
  const writer = await ParquetWriter.openFile(
    new ParquetSchema({ city: { type: 'UTF8' }, amount: { type: 'DOUBLE', optional: true } }),
    path,
    { useDataPageV2: false },
  );
  const rows = Array.from({ length: 500 }, (_, i) => ({
    city: ['Oslo', 'Łódź'][i % 2],
    amount: i === 77 ? 5000 : (i % 13) + 0.5,
  }));
  for (const row of rows) await writer.appendRow(row);
  await writer.close();
  const reader = await ParquetReader.openFile(`${(await run('detect', path)).out}/rows/part-00000.parquet`);
  const cursor = reader.getCursor();
  const read = [];
  for (let row = await cursor.next(); row; row = await cursor.next()) read.push(row);
  await reader.close();
  // It gives any value from a dictionary page as text.
  expect(read.map(({ city, amount }) => ({ city, amount: Number(amount) }))).toEqual(rows);
  expect(read.findIndex((row) => row.is_anomaly)).toBe(77);
  expect(read[77].anomaly_reasons.list[0].element).toMatchObject({ column: 'amount', value: '5000' });
});

test('kept columns keep their values and types', async () => {
  const path =
    await some(`${X}, 9007199254740993 + i AS big, 19.99::DECIMAL(29, 2) AS price, make_timestamp_ns(1700000000123456789 + i) AS nanos,
    [i, NULL] AS list, {a: i, b: ['x']} AS struct, MAP {'k': i} AS map, '00501' AS zip, 'NA' AS country, '\\xFF'::BLOB AS bytes, 0.1::FLOAT AS single`);
  const { out } = await run('detect', path);
  const kept = `SELECT * EXCLUDE (source_file, source_row, anomaly_score, is_anomaly, anomaly_reasons) FROM '${out}/rows/*.parquet'`;
  expect(await sql(kept)).toEqual(await sql(`FROM '${path}'`));
  expect(await sql(`DESCRIBE ${kept}`)).toEqual(await sql(`DESCRIBE FROM '${path}'`));
});

test('a name stays a name', async () => {
  const folder = fresh("x=5/it's");
  const names = [
    'a"b',
    "o'clock",
    '__proto__',
    '<script>',
    'file_row_number',
    'file_index',
    'rank',
    'row_id',
    'result',
    'c0',
    'x',
  ];
  const path = await some(
    names.map((name, n) => `hash(i, ${n}) % 9 + 0.5 AS "${name.replace('"', '""')}"`).join(),
    `${folder}/a b+c%[1]*.parquet`,
  );
  await some("'decoy' AS other", `${folder}/a b+c%1x.parquet`);
  const { out, columns } = await run('detect', path, { top: 3, shardRows: 20 });
  expect(columns.map(({ name, role }) => [name, role])).toEqual(names.map((name) => [name, 'feature']));
  const picked = 'x, file_row_number, "a""b"';
  expect(await rowsOf(out, picked)).toEqual(await sql(`SELECT ${picked} FROM ${readParquet([path])}`));
  expect((await rowsOf(out))[49]).toMatchObject({ source_file: 'a b+c%[1]*.parquet', source_row: '49' });
});

describe('a folder', () => {
  test('is read in order, with its partitions and without its markers', async () => {
    const folder = fresh('data');
    for (const part of ['day=2026-01-02/city=a%2Fb', 'day=2026-01-01/city=__HIVE_DEFAULT_PARTITION__', '_temporary/0'])
      await some(X, `${folder}/${part}/part-0.parquet`);
    for (const name of ['_SUCCESS', 'day=2026-01-01/empty.parquet']) write(`${folder}/${name}`, '');
    for (const name of ['.part-0.parquet.crc', 'README.md']) write(`${folder}/${name}`, 'no table');
    const { out, rows, columns, warnings } = await run('detect', folder);
    expect([rows, columns.map(({ role }) => role), warnings]).toEqual([
      100,
      ['feature', 'partition', 'partition'],
      [expect.stringContaining('README.md')],
    ]);
    const read = await rowsOf(out, 'day, city, source_row');
    expect([read[49], read[50]]).toEqual([
      { day: '2026-01-01', city: null, source_row: '49' },
      { day: '2026-01-02', city: 'a/b', source_row: '0' },
    ]);
    expect((await run('detect', `${folder}/day=*-02/**/*.parquet`)).rows).toBe(50);
  });

  test('of many tiny files shares tasks', async () => {
    const folder = fresh('data');
    await sql(
      `COPY (SELECT i // 2 AS part, ${X} FROM range(600) t(i)) TO '${folder}' (FORMAT parquet, PARTITION_BY part)`,
    );
    const { out, files, shards } = await run('detect', folder);
    expect([files, shards]).toEqual([300, 5]);
    expect((await rowsOf(out)).every((row) => row.source_file.startsWith(`part=${row.part}/`))).toBe(true);
  });

  async function folderOf(...selects) {
    const folder = fresh('data');
    for (const [n, select] of selects.entries()) await some(select, `${folder}/part-${n}.parquet`);
    return folder;
  }

  test('widens a column, matches names whatever their case or order, and says so', async () => {
    const folder = await folderOf(
      `${X}, (i % 7)::INT AS amount`,
      `0.5::DOUBLE AS "Amount", ${X}`,
      `${X}, NULL::VARCHAR AS amount`,
    );
    const { out, columns } = await run('detect', folder);
    expect((await rowsOf(out, 'amount')).filter((_, i) => i % 50 === 3)).toEqual([
      { amount: 3 },
      { amount: 0.5 },
      { amount: null },
    ]);
    expect(columns[1].changes).toEqual(['renamed from "Amount"', 'INTEGER became DOUBLE']);
  });

  test.each([
    [
      ['1.5 AS amount', "'x' AS amount"],
      /part-1\.parquet: column "amount" is text, but it is a number in part-0\.parquet/,
    ],
    [
      ['9007199254740993 + i % 2 AS amount', '0.5::DOUBLE AS amount'],
      /part-0\.parquet: column "amount" would lose digits/,
    ],
    [['1 AS a, 2 AS b', '1 AS c, 2 AS d, 3 AS e'], /not parts of one table/],
  ])('with %j is refused', async (selects, message) => {
    await expect(run('detect', await folderOf(...selects.map((select) => `${X}, ${select}`)))).rejects.toThrow(message);
  });
});

test('a file that changes during the run is refused', async () => {
  const path = await some(X);
  const onProgress = ({ stage }) => stage === 'calibrate' && appendFileSync(path, 'more');
  await expect(run('detect', path, { onProgress })).rejects.toThrow(/was changed or removed during the run/);
});
