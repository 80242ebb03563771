/** Every stated limit on input. docs/inputs.md lists them for users. */
export const LIMITS = {
  files: 200_000,
  columns: 20_000,
  /** Levels of lists and structs in a Parquet column. */
  nesting: 32,
  lineBytes: 16 << 20,
  /** Once decoded. */
  rowGroupBytes: 16e9,
  shards: 200_000,
  trees: 5_000,
  top: 5_000_000,
  /** Rows in alerts.parquet. */
  alerts: 100_000,
  /** Distinct values of a label. */
  classes: 1_000,
  modelBytes: 400 << 20,
} as const;
