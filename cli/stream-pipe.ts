/** A live pipe: answers each line as it arrives, and reads no faster than the answers are taken. */
import { once } from 'node:events';
import { addAbortSignal, type Readable, type Writable } from 'node:stream';
import { InputError, isInputError, quoted, quotedList } from '../data/errors';
import { LIMITS } from '../data/limits';
import { SOURCE_COLUMNS } from '../data/results/columns';
import type { StreamDetector, StreamResult } from '../data/stream/detector';
import { isNamed, statedTypes } from '../data/tables/options';
import { requireColumn } from '../data/tables/schema';
import type { StreamRunSettings } from '../pipelines/options/stream';
import { ANOMALY_COLUMNS } from '../pipelines/stages/anomalies';
import { csvFormat, type Format, jsonFormat, type Keeps, type Line } from './stream-formats';

/** Cuts bytes into lines, and yields those that each chunk completes. A line over the limit is null. */
async function* linesOf(input: AsyncIterable<Uint8Array>, encoding?: string): AsyncGenerator<(string | null)[]> {
  const decoder = new TextDecoder(encoding);
  let open: string | null = '';
  const extend = (more: string): string | null =>
    open === null || open.length + more.length > LIMITS.lineBytes ? null : open + more;
  for await (const chunk of input) {
    const [first, ...rest] = decoder.decode(chunk, { stream: true }).split('\n');
    const lines = [extend(first), ...rest];
    open = lines.pop() as string | null;
    if (lines.length) yield lines;
  }
  if (open !== '') yield [extend(decoder.decode())];
}

function keepsOf({ keep = ['all'], id, drop }: StreamRunSettings): Keeps {
  const all = keep.join() === 'all';
  if (all && !drop) return undefined;
  const named = keep.join() === 'none' ? [] : keep;
  const known = new Map<string, boolean>();
  return (name) => {
    const kept = known.get(name) ?? (!isNamed(drop, name) && (all || isNamed(named, name) || isNamed(id, name)));
    if (known.size < LIMITS.columns) known.set(name, kept);
    return kept;
  };
}

export class Pipe {
  lines = 0;
  skipped = 0;
  private rows = 0;
  private format?: Format;
  private readonly keeps: Keeps;
  /** The result columns' names. */
  private readonly names: string[];
  private readonly heads: string[];

  /** `report` is told of each bad line. */
  constructor(
    private readonly settings: StreamRunSettings,
    readonly detector: StreamDetector,
    private readonly report: (message: string) => void,
  ) {
    this.keeps = keepsOf(settings);
    this.names = [...SOURCE_COLUMNS, ...Object.keys(ANOMALY_COLUMNS.types)].map((name) => settings.resultPrefix + name);
    this.heads = this.names.map((name) => `${JSON.stringify(name)}:`);
  }

  /** Ends with the input, or when `signal` says so. */
  async run(input: Readable, output: Writable, signal: AbortSignal): Promise<void> {
    try {
      for await (const texts of linesOf(addAbortSignal(signal, input), this.settings.encoding)) {
        if (!output.write(this.answer(texts))) await once(output, 'drain', { signal });
      }
    } catch (error) {
      if (!signal.aborted || (error as Error).name !== 'AbortError') throw error;
    }
  }

  private answer(texts: (string | null)[]): string {
    const read = texts.flatMap((text) => {
      const number = ++this.lines;
      const line = this.read(text);
      return line ? { number, line } : [];
    });
    const results = this.detector.pushBatch(read.flatMap(({ line }) => (line instanceof Error ? [] : [line.row])));
    let [answers, next] = ['', 0];
    for (const { number, line } of read) {
      const result = line instanceof Error ? line : results[next++];
      if (result instanceof Error) {
        this.skipped++;
        this.report(`line ${number}: ${result.message}`);
      } else {
        answers += this.json(line as Line, result);
      }
    }
    return answers;
  }

  private json({ kept }: Line, { anomaly_score, is_anomaly, anomaly_reasons }: StreamResult): string {
    const [file, row, score, flag, reasons] = this.heads;
    const results = `${score}${anomaly_score},${flag}${is_anomaly},${reasons}${JSON.stringify(anomaly_reasons)}`;
    return `{${kept}${kept && ','}${file}"-",${row}${this.rows++},${results}}\n`;
  }

  private read(given: string | null): Line | InputError | undefined {
    if (given === null) return new InputError(`It is longer than ${LIMITS.lineBytes >> 20} MB, the limit.`);
    const text = given.endsWith('\r') ? given.slice(0, -1) : given;
    if (text.trim() === '') return undefined;
    if (!this.format) {
      this.format = this.chooseFormat(text);
      if (this.format.hasHeader) return undefined;
    }
    try {
      const line = this.format.read(text);
      if (line && !this.format.names) this.checkClash((name) => Object.hasOwn(line.row, name));
      return line;
    } catch (error) {
      if (isInputError(error)) return error;
      throw error;
    }
  }

  private chooseFormat(first: string): Format {
    const { settings, keeps } = this;
    if (/^\s*[{[]/.test(first)) return jsonFormat(keeps);
    const format = csvFormat(first, settings, keeps);
    this.checkColumns(format.names as string[]);
    return format;
  }

  private checkColumns(names: string[]): void {
    const { label, id, ignore, drop, keep = [] } = this.settings;
    const columns = names.map((name) => ({ name }));
    const named = {
      label: label === undefined ? [] : [label],
      id,
      ignore,
      drop,
      keep: /^(all|none)$/.test(keep.join()) ? [] : keep,
      type: statedTypes(this.settings).map(({ name }) => name),
    };
    for (const [option, list = []] of Object.entries(named))
      for (const name of list) requireColumn(columns, name, `--${option}`);
    this.checkClash((name) => names.includes(name));
    const absent = this.detector.columns.filter((name) => !names.includes(name));
    if (absent.length)
      throw new InputError(`The state needs ${quotedList(absent)}, which stdin lacks. It has ${quotedList(names)}.`);
  }

  private checkClash(has: (name: string) => boolean): void {
    const clash = this.names.find((name) => has(name) && (this.keeps?.(name) ?? true));
    if (clash === undefined) return;
    throw new InputError(
      `The column ${quoted(clash)} has the name of a result column. Rename the results with --result-prefix, such as --result-prefix new_, or leave it out with --drop.`,
    );
  }
}
