/** A stream's detector as an object that takes plain rows. It needs no DuckDB and touches no file. */
import { cellOf, isRow, ObjectReader, type Row, ValueReader } from '../encoding/objects';
import type { Reason } from '../encoding/reasons';
import { counted, InputError, isInputError, quotedList } from '../errors';
import { LIMITS } from '../limits';
import { isNamed, statedType, type TableOptions } from '../tables/options';
import { StreamScorer } from './scorer';
import {
  checkExcluded,
  readState,
  rowsLearned,
  type StreamColumn,
  type StreamSettings,
  type StreamState,
  settleSettings,
  writeState,
} from './state';

export interface StreamOptions
  extends Partial<StreamSettings>,
    Pick<TableOptions, 'ignore' | 'id' | 'drop' | 'type' | 'decimal' | 'missing' | 'dateOrder'> {
  label?: string;
}

export interface StreamResult {
  /** From 0 to 1, or null while the stream warms up. */
  anomaly_score: number | null;
  is_anomaly: boolean;
  /** Null unless the row is flagged. */
  anomaly_reasons: Reason[] | null;
}

/** The first rows name the columns and give them their kinds. They are all within the warm-up. */
const TYPING_ROWS = 32;
const BATCH_ROWS = 512;

export class StreamDetector {
  readonly settings: StreamSettings;
  private readonly values: ValueReader;
  private readonly excluded: string[];
  private readonly lastFile?: string;
  private first: Row[] = [];
  private typed?: { columns: StreamColumn[]; reader: ObjectReader; scorer: StreamScorer };

  /** `state` is what `save` gave, or the content of a state file. `name` is for messages about it. */
  constructor(
    private readonly options: StreamOptions = {},
    state?: Uint8Array,
    name = 'The given state',
  ) {
    const { ignore = [], id = [], drop = [], label } = options;
    const saved = state && readState(state, name);
    this.settings = settleSettings(options, saved?.settings);
    this.values = new ValueReader(options, true);
    this.excluded = [...ignore, ...id, ...drop, ...(label === undefined ? [] : [label])];
    this.lastFile = saved?.lastFile;
    if (!saved || rowsLearned(saved.kept) === 0) return;
    checkExcluded(saved.columns, this.excluded);
    this.begin(saved.columns, saved);
  }

  /** How many rows it has learned, with those before its state was saved. */
  get rows(): number {
    return this.typed?.scorer.history.next ?? this.first.length;
  }

  /** The names of the columns that it reads. There are none until the first rows have shown them. */
  get columns(): string[] {
    return this.typed?.columns.map(({ name }) => name) ?? [];
  }

  /** Scores a row and learns it. A bad row throws an InputError, and is not learned. */
  push(row: Row): StreamResult {
    const [result] = this.pushBatch([row]);
    if (result instanceof InputError) throw result;
    return result;
  }

  /** The same for many rows, and several times faster. A bad row gets its error in place of a result. */
  pushBatch(rows: Iterable<Row>): (StreamResult | InputError)[] {
    const results: (StreamResult | InputError)[] = [];
    const waiting: StreamResult[] = [];
    for (const row of rows) {
      const result: StreamResult = { anomaly_score: null, is_anomaly: false, anomaly_reasons: null };
      try {
        if (this.accept(row)) waiting.push(result);
        results.push(result);
      } catch (error) {
        if (!isInputError(error)) throw error;
        results.push(error);
      }
      if (waiting.length === BATCH_ROWS) this.answer(waiting.splice(0));
    }
    this.answer(waiting);
    return results;
  }

  /** The state, from which another detector or `--state` goes on. It holds values from the rows. */
  save(): Uint8Array {
    const { settings, lastFile } = this;
    if (!this.typed && this.first.length) this.typeColumns();
    const { columns = [], scorer = new StreamScorer(settings, []) } = this.typed ?? {};
    return writeState({ settings, columns, kept: scorer.history.kept(), lastFile });
  }

  /** Returns whether the row now waits in the reader. */
  private accept(row: Row): boolean {
    if (!isRow(row)) throw new InputError('A row must be an object, such as {"amount": 12.5}.');
    if (this.typed) {
      const { columns, reader } = this.typed;
      if (columns.length && !columns.some(({ name }) => cellOf(row, name) !== undefined))
        throw new InputError(`The row has none of the stream's columns, which are ${quotedList(this.columns)}.`);
      reader.add(row);
      return true;
    }
    if (Object.keys(row).length > LIMITS.columns / TYPING_ROWS && this.namesWith(row).length > LIMITS.columns)
      throw new InputError(`The row makes more than ${counted(LIMITS.columns)} columns, the limit.`);
    this.first.push({ ...row });
    if (this.first.length === TYPING_ROWS) this.typeColumns();
    return false;
  }

  private answer(waiting: StreamResult[]): void {
    if (!this.typed || waiting.length === 0) return;
    const { scores, reasons } = this.typed.scorer.score(this.typed.reader.take(), waiting.length);
    for (let row = 0; row < waiting.length; row++) if (scores[row] >= 0) waiting[row].anomaly_score = scores[row];
    for (const [row, why] of reasons) Object.assign(waiting[row], { is_anomaly: true, anomaly_reasons: why });
  }

  private namesWith(row: Row = {}): string[] {
    return [...new Set([...this.first, row].flatMap(Object.keys))];
  }

  private typeColumns(): void {
    const { first, options } = this;
    const names = this.namesWith().filter((name) => !isNamed(this.excluded, name));
    const { reader, scorer } = this.begin(
      names.map((name) => {
        const stated = statedType(options, name);
        const values = first.map((row) => cellOf(row, name));
        return { name, kind: this.values.guessKind(values, stated), stated };
      }),
    );
    // These rows have been answered, so it is too late to refuse one.
    for (const row of first) reader.add(row, true);
    scorer.score(reader.take(), first.length);
    this.first = [];
  }

  private begin(columns: StreamColumn[], saved?: StreamState): { reader: ObjectReader; scorer: StreamScorer } {
    const reader = new ObjectReader(columns, this.values, BATCH_ROWS);
    this.typed = { columns, reader, scorer: new StreamScorer(this.settings, columns, saved && [saved.kept]) };
    return this.typed;
  }
}
