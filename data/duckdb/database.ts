/**
 * One DuckDB database for each thread. Queries pass rows to JavaScript through a function rather than through their
 * result: nothing is copied or waits for the garbage collector, and one query can read, score and write.
 */
import {
  ANY,
  BOOLEAN,
  type DuckDBConnection,
  DuckDBInstance,
  DuckDBScalarFunction,
  type DuckDBType,
} from '@duckdb/node-api';
import duckdb from '@duckdb/node-bindings';
import { messageOf } from '../errors';
import { Chunk, Output } from './chunk';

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

  constructor(private readonly connection: DuckDBConnection) {}

  /** The rows of a small result. Whole numbers come back as numbers. */
  async rows<T>(sql: string): Promise<T[]> {
    const reader = await this.guard(this.connection.runAndReadAll(sql));
    const rows = reader.getRowObjectsJS();
    for (const row of rows) for (const key in row) if (typeof row[key] === 'bigint') row[key] = Number(row[key]);
    return rows as T[];
  }

  async run(sql: string): Promise<void> {
    await this.guard(this.connection.run(sql));
  }

  /** Runs a query that calls a function of any arguments. `visitor` is that function, given the rows in order. */
  async runWith(returns: DuckDBType, query: (name: string) => string, visitor: Visitor): Promise<void> {
    this.visitor = visitor;
    await this.run(query(this.functionFor(returns)));
  }

  /** Hands `visit` some expressions over the rows of `from`. */
  async scan(expressions: string[], from: string, visit: (chunk: Chunk) => void): Promise<void> {
    await this.runWith(BOOLEAN, (name) => `SELECT count(${name}(${expressions.join(', ')})) FROM ${from}`, visit);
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

  private functionFor(returns: DuckDBType): string {
    const known = this.functions.get(returns.toString());
    if (known) return known;
    const name = `visit_${this.functions.size}`;
    const scalar = new DuckDBScalarFunction();
    scalar.setName(name);
    scalar.setVarArgs(ANY);
    scalar.setReturnType(returns);
    scalar.setSpecialHandling();
    scalar.setVolatile();
    duckdb.scalar_function_set_function(scalar.scalar_function, (info, input, output) => {
      try {
        this.visitor?.(new Chunk(input), new Output(output));
      } catch (error) {
        this.visitorError = error;
        duckdb.scalar_function_set_error(info, 'The visitor failed');
      }
    });
    this.connection.registerScalarFunction(scalar);
    scalar.destroySync();
    this.functions.set(returns.toString(), name);
    return name;
  }
}

let shared: Promise<Database> | undefined;

export function database(): Promise<Database> {
  shared ??= DuckDBInstance.create(':memory:', SETTINGS).then(async (instance) => {
    const connection = await instance.connect();
    await connection.run(SESSION.map((setting) => `SET ${setting}`).join(';'));
    return new Database(connection);
  });
  return shared;
}
