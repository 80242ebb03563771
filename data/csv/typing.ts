/**
 * Writes rows of text as typed Parquet. Types are guessed from the first rows and checked on every row. A value that
 * does not fit widens its column or stops the run: it is never dropped, and never changes a type unannounced.
 */
import { type Database, QueryError } from '../duckdb/database';
import { copyToParquet, groupRowsFor, literal } from '../duckdb/sql';
import { counted, InputError, quoted } from '../errors';
import { isNamed, mayBeText, statedType, type TableOptions } from '../tables/options';
import { DAY_FIRST, type Evidence, hasUnclearDates, localeOf, MONTH_FIRST, provenDateOrder } from './locale';
import { quickReading } from './quick';
import { bestSpelling, type Locale, MISSING_TEXT, MISSING_WORDS, type Spelling } from './values';

export interface TextRows {
  /** For messages. */
  file: string;
  /** A FROM item with the VARCHAR columns f0, f1, …. */
  from: string;
  /** The same with other types, where the reader can parse them itself. */
  typedFrom?(types: string[]): string;
  names: string[];
  /** The first rows. */
  head: string[][];
  delimiter: string;
  /** Whether text loses its outer spaces. */
  trim: boolean;
  /** For JSON: the columns that are lists or objects, and are copied as they are. In JSON no row is mere spacing. */
  nested?: boolean[];
}

interface TextColumn extends Evidence {
  field: string;
  /** `unknown` is a column with no value so far. */
  spelling: Spelling | 'text' | 'unknown';
}

/** A column's values that its spelling cannot read. */
interface Strays {
  count: number;
  /** How many values the column has in all. */
  present: number;
  firstRow: number;
  examples: string[];
}

const MISFIT = 'A value does not fit its column';
const EXAMPLES = 200;

function hasText(field: string): string {
  return `trim(${field}) <> ''`;
}

export class Typist {
  readonly warnings: string[] = [];
  private readonly columns: TextColumn[];
  private readonly missingWords: Set<string>;
  private locale: Locale = { decimal: '.', dateOrder: 'dmy' };

  constructor(
    private readonly db: Database,
    private readonly source: TextRows,
    private readonly options: TableOptions,
  ) {
    this.missingWords = new Set([...MISSING_WORDS, ...(options.missing ?? []).map((word) => word.toLowerCase())]);
    this.columns = source.names.map((name, i) => {
      const text = statedType(options, name) === 'text' || isNamed(options.drop, name) || source.nested?.[i];
      const cells = text ? [] : source.head.map((row) => (row[i] ?? '').trim());
      const values = cells.filter((value) => !this.missingWords.has(value.toLowerCase()));
      return { name, values, field: `f${i}`, spelling: text ? 'text' : 'unknown' };
    });
  }

  /** The columns with no value in any row. */
  get empty(): number[] {
    return [...this.columns.keys()].filter((i) => this.columns[i].spelling === 'unknown');
  }

  async write(out: string): Promise<void> {
    const { head } = this.source;
    const rowBytes = head.reduce((total, row) => total + row.join().length + 8 * row.length, 0) / (head.length || 1);
    const copy = (values: string[], rows: string): Promise<void> => {
      const named = values.map((value, i) => `${value} AS f${i}`);
      return this.db.run(copyToParquet(`SELECT ${named.join(', ')} FROM ${rows}`, out, groupRowsFor(rowBytes)));
    };
    await this.guess();
    if (await this.writeQuickly(copy)) return;
    for (; ; await this.guess()) {
      try {
        return await copy(
          this.columns.map((column, i) => (this.source.nested?.[i] ? column.field : this.parse(column))),
          this.rows(),
        );
      } catch (error) {
        if (!(error instanceof QueryError && error.message.includes(MISFIT))) throw error;
      }
      const checked = this.columns.filter(({ spelling }) => spelling !== 'text');
      const strays = await this.findStrays(checked);
      for (const [i, column] of checked.entries()) if (strays[i].count > 0) this.settle(column, strays[i]);
    }
  }

  /** Returns whether every value of the columns that start with plain numbers was one. */
  private async writeQuickly(copy: (values: string[], rows: string) => Promise<void>): Promise<boolean> {
    const { columns, source, locale, options } = this;
    // Under these, what looks like a plain number may not be one.
    if (!source.typedFrom || locale.decimal !== '.' || options.missing?.some((word) => /\d/.test(word))) return false;
    const readings = columns.map(({ spelling }, i) =>
      typeof spelling === 'object'
        ? quickReading(
            spelling,
            source.head.map((row) => row[i] ?? ''),
          )
        : undefined,
    );
    if (!readings.some(Boolean)) return false;
    const filled = columns.map(({ field }, i) => (readings[i] ? `${field} IS NOT NULL` : hasText(field)));
    try {
      await copy(
        columns.map((column, i) => readings[i]?.sql(column.field) ?? this.parse(column)),
        `${source.typedFrom(readings.map((own) => own?.type ?? 'VARCHAR'))} WHERE ${filled.join(' OR ')}`,
      );
      return true;
    } catch (error) {
      if (!(error instanceof QueryError) || error.isOurs) throw error;
      return false;
    }
  }

  /** Gives a spelling to each column that has values but none yet. */
  private async guess(): Promise<void> {
    const { file, delimiter } = this.source;
    const fresh = this.columns.filter(({ spelling, values }) => spelling === 'unknown' && values.length > 0);
    if (!this.options.dateOrder && !provenDateOrder(this.columns) && fresh.some(hasUnclearDates)) {
      const dates = fresh.filter(hasUnclearDates);
      const strays = await this.findStrays(
        dates.flatMap((column) => [DAY_FIRST, MONTH_FIRST].map((spelling) => ({ ...column, spelling }))),
      );
      for (const [i, { examples }] of strays.entries()) dates[i >> 1].values.push(...examples);
    }
    for (const column of fresh)
      if (hasUnclearDates(column) && mayBeText(this.options, column.name)) column.spelling = 'text';
    this.locale = localeOf(
      file,
      this.columns.filter(({ spelling }) => spelling !== 'text'),
      delimiter,
      this.options,
    );
    for (const column of fresh.filter(({ spelling }) => spelling === 'unknown')) {
      const { spelling, share } = bestSpelling(column.values, this.locale);
      column.spelling = share > 0.5 || statedType(this.options, column.name) ? spelling : 'text';
    }
  }

  /** Rows with no value at all are spacing, not data. */
  private rows(): string {
    if (this.source.nested) return this.source.from;
    return `${this.source.from} WHERE ${this.columns.map(({ field }) => hasText(field)).join(' OR ')}`;
  }

  private isMissing(field: string): string {
    return `list_contains([${[...this.missingWords].map(literal).join()}], coalesce(lower(trim(${field})), ''))`;
  }

  private parse({ field, spelling }: TextColumn): string {
    const orStop = (value: string): string => `if(${this.isMissing(field)}, ${value}, error('${MISFIT}'))`;
    if (typeof spelling === 'object') return `coalesce(${spelling.sql(field)}, ${orStop('NULL')})`;
    const words = [...MISSING_TEXT, ...(this.options.missing ?? [])];
    const checked = `if(list_contains([${['', ...words].map(literal).join()}], trim(${field})), NULL, ${this.source.trim ? `trim(${field})` : field})`;
    // Trimming is slow, and the first character mostly shows that a value is neither padded nor missing.
    const initials = words.map((word) => word.charCodeAt(0) || 0);
    const isPlain = `ascii(${field}) BETWEEN 33 AND 126 AND NOT list_contains([${initials}], ascii(${field}))`;
    const text = this.source.trim ? checked : `if(${isPlain}, ${field}, ${checked})`;
    return spelling === 'text' ? text : orStop(text);
  }

  private async findStrays(columns: TextColumn[]): Promise<Strays[]> {
    const states = columns.map(({ field, spelling }) => {
      const fits = typeof spelling === 'object' ? `${spelling.sql(field)} IS NOT NULL` : 'false';
      return `CASE WHEN ${fits} THEN '' WHEN NOT ${this.isMissing(field)} THEN trim(${field}) END`;
    });
    const totals = columns.map(
      (_, i) => `{count: count(*) FILTER (s${i} <> '')::DOUBLE, present: count(s${i})::DOUBLE,
        firstRow: min(n) FILTER (s${i} <> '')::DOUBLE, examples: coalesce(min_by(s${i}, n, ${EXAMPLES}) FILTER (s${i} <> ''), [])} AS t${i}`,
    );
    const numbered = `SELECT row_number() OVER () AS n, ${states.map((state, i) => `${state} AS s${i}`).join(', ')} FROM ${this.rows()}`;
    const [row] = await this.db.rows<Record<string, Strays>>(`SELECT ${totals.join(', ')} FROM (${numbered})`);
    return Object.values(row);
  }

  private settle(column: TextColumn, { count, present, firstRow, examples }: Strays): void {
    const { spelling, name } = column;
    const few = new Set(column.values).size <= 20;
    column.values.push(...examples);
    if (typeof spelling !== 'object') return;
    const wider = bestSpelling(column.values, this.locale).spelling;
    if (examples.some((value) => wider.pattern.test(value) && !spelling.pattern.test(value))) {
      column.spelling = wider;
      return;
    }
    column.spelling = 'text';
    const stated = statedType(this.options, name);
    // Codes with leading zeros, and numbers too long to hold, are text by nature.
    if (!stated && examples.every((value) => /^[-+]?\d+$/.test(value))) return;
    const place = `${this.source.file}, data row ${counted(firstRow)}: column ${quoted(name)} has ${quoted(examples[0])}, which is not ${spelling.expected}`;
    const mixed = count > Math.max(2, present / 100) && (few || new Set(examples).size > 2);
    if (stated || !(mixed || mayBeText(this.options, name))) {
      throw new InputError(
        `${place}.\nFix the value, count it as missing with --missing ${quoted(examples[0])}, or read the column as text with --type ${quoted(`${name}=text`)}.`,
      );
    }
    this.warnings.push(`${place}. With ${counted(count)} such values, the column is read as text.`);
  }
}
