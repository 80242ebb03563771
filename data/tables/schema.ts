/** Joins the columns of many files into one table's. */
import { counted, InputError, quoted, quotedList } from '../errors';
import { checkWidth, type FileColumn } from './footer';
import type { InspectedFile } from './inspect';
import { looseName, mayBeText, statedTypes, type TableOptions } from './options';
import { type Part, partsOf } from './parts';
import { describeType, NULL_TYPE, widen } from './types';

export interface Column {
  name: string;
  type: string;
  /** Set if it comes from `name=value` folders. */
  partition?: boolean;
  /** Set if reading it loses digits. */
  inexact?: boolean;
  /** Set if it is known to hold no value. */
  empty?: boolean;
  /** Set for lists of numbers that have one length, such as embeddings. */
  length?: number;
  /** How its name or type differs from the input's. */
  changes: string[];
}

/** How the columns of some files map to the table's. */
export interface Layout {
  columns: FileColumn[];
  /** For each of the table's columns, its place in the file, or −1 where it is absent or holds no value. */
  sources: number[];
}

/** Finds a column by its exact name, or else whatever the case. */
export function findColumn(columns: readonly { name: string }[], name: string): number {
  const exact = columns.findIndex((column) => column.name === name);
  return exact >= 0 ? exact : columns.findIndex((column) => looseName(column.name) === looseName(name));
}

export function requireColumn(columns: readonly { name: string }[], name: string, option: string): number {
  const index = findColumn(columns, name);
  if (index >= 0) return index;
  throw new InputError(
    `${option} names the column ${quoted(name)}, but the input has only ${quotedList(
      columns.map((c) => c.name),
      30,
    )}.`,
  );
}

/** Names that SQL can tell apart: a blank one gets its number, and a repeat, whatever its case, gets a suffix. */
export function distinctNames(names: readonly string[]): string[] {
  const reserved = new Set(names.map(looseName));
  const used = new Set<string>();
  return names.map((name, i) => {
    const base = name.trim() ? name.replaceAll('\0', '') : `column${i + 1}`;
    let chosen = base;
    for (let n = 1; used.has(looseName(chosen)) || (chosen !== name && reserved.has(looseName(chosen))); n++)
      chosen = `${base}_${n}`;
    used.add(looseName(chosen));
    return chosen;
  });
}

/** The `name=value` folders of a path. */
export function partitionsOf(path: string): Map<string, string | null> {
  const decode = (text: string): string =>
    text.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  const pairs = path
    .split('/')
    .slice(0, -1)
    .flatMap((folder) => [...folder.matchAll(/^([^=]+)=(.*)$/g)]);
  return new Map(
    pairs.map(([, name, value]) => [decode(name), value === '__HIVE_DEFAULT_PARTITION__' ? null : decode(value)]),
  );
}

function partitionColumns(paths: string[]): Column[] {
  const values = new Map<string, Set<string | null>>();
  for (const path of paths) {
    for (const [name, value] of partitionsOf(path))
      values.set(name, (values.get(name) ?? new Set<string | null>()).add(value));
  }
  return [...values].map(([name, seen]) => {
    const all = (test: (value: string) => boolean): boolean =>
      [...seen].every((value) => value === null || test(value));
    const isDate = (value: string): boolean => new Date(value).toJSON() === `${value}T00:00:00.000Z`;
    const type = all((value) => /^(0|-?[1-9]\d{0,17})$/.test(value)) ? 'BIGINT' : all(isDate) ? 'DATE' : 'VARCHAR';
    return { name, type, partition: true, changes: [] };
  });
}

/** Files with the same columns, types and empty columns. */
interface Shape extends Pick<InspectedFile, 'columns' | 'empty'> {
  firstFile: string;
  files: number;
  /** Each column's distinct name. Blank for a nameless, empty column, such as a trailing separator makes. */
  names: string[];
  places: Map<string, number>;
}

/** Collects files one at a time, keeping only their distinct shapes. */
export class SchemaBuilder {
  private readonly shapes: Shape[] = [];
  private readonly known = new Map<string, number>();
  private readonly paths: string[] = [];

  /** Returns the number of the file's layout. */
  add({ name, columns, empty }: InspectedFile): number {
    const key = JSON.stringify([columns, empty]);
    if (!this.known.has(key)) {
      const names = distinctNames(columns.map((c) => c.name)).map((own, i) =>
        columns[i].name || !empty.includes(i) ? own : '',
      );
      const places = new Map(names.map((own, i) => [looseName(own), i]));
      this.known.set(key, this.shapes.push({ columns, empty, names, places, firstFile: name, files: 0 }) - 1);
    }
    const layout = this.known.get(key) as number;
    this.shapes[layout].files++;
    this.paths.push(name);
    return layout;
  }

  finish(options: TableOptions): { columns: Column[]; dropped: string[]; layouts: Layout[]; warnings: string[] } {
    const names = new Map<string, string>();
    for (const name of this.shapes.flatMap((shape) => shape.names))
      if (name && !names.has(looseName(name))) names.set(looseName(name), name);
    checkWidth(names.size, 'The input');
    const partitions = partitionColumns(this.paths).filter(({ name }) => !names.has(looseName(name)));
    const all = [...[...names.values()].map((name) => ({ name })), ...partitions];
    for (const name of options.id ?? []) requireColumn(all, name, '--id');
    for (const name of options.ignore ?? []) requireColumn([...all, ...this.parts()], name, '--ignore');
    for (const { name } of statedTypes(options)) requireColumn([...all, ...this.parts()], name, '--type');
    const dropped = (options.drop ?? []).map((name) => all[requireColumn(all, name, '--drop')].name);
    const read = [...names.values()].filter((name) => !dropped.includes(name));
    const columns = [
      ...read.map((name) => this.join(name, options)),
      ...partitions.filter(({ name }) => !dropped.includes(name)),
    ];
    const layouts = this.shapes.map((shape) => ({
      columns: shape.columns,
      sources: columns.map(({ name, type }) => {
        const place = shape.places.get(looseName(name)) ?? -1;
        return place >= 0 && shape.columns[place].type !== type && shape.empty.includes(place) ? -1 : place;
      }),
    }));
    return { columns, dropped, layouts, warnings: this.absences(read) };
  }

  private parts(): Part[] {
    return this.shapes.flatMap(({ columns, names }) =>
      columns.flatMap((own, i) => partsOf({ ...own, name: names[i] }, '')),
    );
  }

  private join(name: string, options: TableOptions): Column {
    const holders = this.shapes.flatMap((shape) => {
      const place = shape.places.get(looseName(name));
      return place === undefined
        ? []
        : [{ ...shape.columns[place], file: shape.firstFile, empty: shape.empty.includes(place) }];
    });
    const filled = holders.filter((holder) => !holder.empty && holder.type !== NULL_TYPE);
    const [first] = [...filled, ...holders];
    let { type } = first;
    for (const other of filled) {
      const wider = widen(type, other.type) ?? (mayBeText(options, name) ? 'VARCHAR' : undefined);
      if (!wider) {
        const [is, was] =
          describeType(type) === describeType(other.type) ? [other.type, type] : [other.type, type].map(describeType);
        throw new InputError(
          `${other.file}: column ${quoted(name)} is ${is}, but it is ${was} in ${first.file}.\n` +
            `Fix the file, read the column as text with --type ${quoted(`${name}=text`)}, or leave it out with --drop ${quoted(name)}.`,
        );
      }
      type = wider;
    }
    const changes = new Set([
      ...holders.filter((holder) => holder.name !== name).map((holder) => `renamed from ${quoted(holder.name)}`),
      ...filled
        .filter((holder) => holder.storedAs || holder.type !== type)
        .map((holder) => `${holder.storedAs ?? holder.type} became ${type}`),
    ]);
    const lengths = new Set(filled.flatMap((holder) => holder.length ?? []));
    return {
      name,
      type,
      length: (lengths.size === 1 && [...lengths][0]) || undefined,
      empty: filled.length === 0 || undefined,
      inexact: filled.some((holder) => holder.inexact) || undefined,
      changes: [...changes],
    };
  }

  /** A few absent columns are a schema that grew. Many are files that do not belong together. */
  private absences(names: string[]): string[] {
    return this.shapes.flatMap(({ places, firstFile, files }) => {
      const absent = names.filter((name) => !places.has(looseName(name)));
      if (absent.length === 0) return [];
      if (2 * absent.length >= names.length) {
        const other = this.shapes.find((shape) => shape.places.has(looseName(absent[0])))?.firstFile;
        throw new InputError(
          `${firstFile} and ${other} are not parts of one table: the first lacks ${quotedList(absent)}. Name only the files of one table.`,
        );
      }
      const which = files > 1 ? `${firstFile} and ${counted(files - 1)} more files lack` : `${firstFile} lacks`;
      return [`${which} ${quotedList(absent)}, read as missing there.`];
    });
  }
}
