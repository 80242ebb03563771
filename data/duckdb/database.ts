/**
 * One DuckDB database for each thread. Queries pass rows to JavaScript through a function rather than through their
 * result: nothing is copied or waits for the garbage collector, and one query can read, score and write.
 */
import { availableParallelism } from 'node:os';
import duckdb, { type Connection, type LogicalType } from '@duckdb/node-bindings';
import { messageOf } from '../errors';
import { Chunk, Output } from './chunk';

// Queries wait in libuv's pool, which has four threads unless it is told otherwise before its first use.
process.env.UV_THREADPOOL_SIZE ??= String(availableParallelism() + 4);

const SETTINGS = {
  threads: '1',
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  enable_external_file_cache: 'false',
  // No spill files in the working directory.
  temp_directory: '',
};

const SESSION = [
  // It would hold a whole row group in memory.
  'disable_parquet_prefetching = true',
  // Our queries gain nothing from these, and on thousands of columns they take longer than the work.
  "disabled_optimizers = 'statistics_propagation,common_subexpressions,late_materialization,column_lifetime'",
  'enable_geoparquet_conversion = false',
  'TimeZone = UTC',
];

/** A type of DuckDB's: a plain one, a list of one, or a struct. */
export type ValueType = 'BOOLEAN' | 'DOUBLE' | 'VARCHAR' | 'ANY' | [ValueType] | { [field: string]: ValueType };

function logicalType(type: ValueType): LogicalType {
  if (typeof type === 'string') return duckdb.create_logical_type(duckdb.Type[type]);
  if (Array.isArray(type)) return duckdb.create_list_type(logicalType(type[0]));
  return duckdb.create_struct_type(Object.values(type).map(logicalType), Object.keys(type));
}

export type Visitor = (chunk: Chunk, output: Output) => void;

/** A failure inside DuckDB, as opposed to one in a visitor. */
export class QueryError extends Error {
  override readonly name = 'QueryError';

  /** Whether the query or this machine is at fault, rather than a file that was read. */
  get isOurs(): boolean {
    return /^(Binder|Parser|Catalog|Out of Memory) Error|Could not write|No space left|File too large/.test(
      this.message,
    );
  }
}

export class Database {
  private readonly functions = new Map<string, string>();
  private visitor?: Visitor;
  private visitorError?: unknown;

  constructor(private readonly connection: Connection) {}

  /** The rows of a small result, as JSON has them. It must hold no NaN or infinity. */
  async rows<T>(sql: string): Promise<T[]> {
    const result = await this.guard(duckdb.query(this.connection, `SELECT to_json(whole_row) FROM (${sql}) whole_row`));
    return Array.from({ length: duckdb.result_chunk_count(result) }, (_, i) => {
      const chunk = new Chunk(duckdb.result_get_chunk(result, i));
      return Array.from({ length: chunk.count }, (_, row): T => JSON.parse(chunk.text(0, row) as string));
    }).flat();
  }

  async run(sql: string): Promise<void> {
    await this.guard(duckdb.query(this.connection, sql));
  }

  /** Runs a query that calls a function of any arguments. `visitor` is that function, given the rows in order. */
  async runWith(returns: ValueType, query: (name: string) => string, visitor: Visitor): Promise<void> {
    this.visitor = visitor;
    await this.run(query(this.functionFor(returns)));
  }

  /** Hands `visit` some expressions over the rows of `from`. */
  async scan(expressions: string[], from: string, visit: (chunk: Chunk) => void): Promise<void> {
    await this.runWith('BOOLEAN', (name) => `SELECT count(${name}(${expressions.join(', ')})) FROM ${from}`, visit);
  }

  /** Lets queries use more threads for a while. A visitor would then get its rows in no order. */
  withThreads<T>(threads: number, use: () => Promise<T>): Promise<T> {
    return threads === 1 ? use() : this.between(`SET threads = ${threads}`, use, 'SET threads = 1');
  }

  /** For parsing text, where the optimizer takes seconds on a wide table and hoists slow branches onto every value. */
  unoptimized<T>(use: () => Promise<T>): Promise<T> {
    return this.between('PRAGMA disable_optimizer', use, 'PRAGMA enable_optimizer');
  }

  private async between<T>(before: string, use: () => Promise<T>, after: string): Promise<T> {
    await this.run(before);
    try {
      return await use();
    } finally {
      await this.run(after);
    }
  }

  private async guard<T>(query: Promise<T>): Promise<T> {
    try {
      return await query;
    } catch (error) {
      // Some errors leave a database unusable.
      if (/^(INTERNAL|FATAL) Error/.test(messageOf(error))) shared = undefined;
      throw this.visitorError ?? new QueryError(messageOf(error));
    } finally {
      this.visitorError = undefined;
    }
  }

  private functionFor(returns: ValueType): string {
    const known = this.functions.get(JSON.stringify(returns));
    if (known) return known;
    const name = `visit_${this.functions.size}`;
    const scalar = duckdb.create_scalar_function();
    duckdb.scalar_function_set_name(scalar, name);
    duckdb.scalar_function_set_varargs(scalar, logicalType('ANY'));
    duckdb.scalar_function_set_return_type(scalar, logicalType(returns));
    duckdb.scalar_function_set_special_handling(scalar);
    duckdb.scalar_function_set_volatile(scalar);
    duckdb.scalar_function_set_function(scalar, (info, input, output) => {
      try {
        this.visitor?.(new Chunk(input), new Output(output));
      } catch (error) {
        this.visitorError = error;
        duckdb.scalar_function_set_error(info, 'The visitor failed');
      }
    });
    duckdb.register_scalar_function(this.connection, scalar);
    duckdb.destroy_scalar_function_sync(scalar);
    this.functions.set(JSON.stringify(returns), name);
    return name;
  }
}

let shared: Promise<Database> | undefined;

async function open(): Promise<Database> {
  const config = duckdb.create_config();
  for (const [name, value] of Object.entries(SETTINGS)) duckdb.set_config(config, name, value);
  const db = new Database(await duckdb.connect(await duckdb.open(':memory:', config)));
  await db.run(SESSION.map((setting) => `SET ${setting}`).join(';'));
  return db;
}

export function database(): Promise<Database> {
  shared ??= open();
  return shared;
}
