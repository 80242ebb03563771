/** What a user may say about a table's files and columns. */
export interface TableOptions {
  keep?: string[];
  ignore?: string[];
  id?: string[];
  drop?: string[];
  /** Entries such as `zip=text`. */
  type?: string[];
  delimiter?: string;
  header?: 'yes' | 'no';
  decimal?: '.' | ',';
  dateOrder?: 'dmy' | 'mdy';
  missing?: string[];
  encoding?: string;
  shardRows?: number;
}

export type StatedType = 'text' | 'number' | 'time';

/** What is left of a name when case, outer spaces and the spelling of accents are set aside. */
export function looseName(name: string): string {
  return name.normalize().trim().toLowerCase();
}

export function isNamed(names: readonly string[] | undefined, name: string): boolean {
  return names?.some((other) => looseName(other) === looseName(name)) ?? false;
}

export function statedTypes({ type = [] }: TableOptions): { name: string; type: StatedType }[] {
  return type.map((entry) => {
    const at = entry.lastIndexOf('=');
    return { name: entry.slice(0, at), type: entry.slice(at + 1) as StatedType };
  });
}

export function statedType(options: TableOptions, name: string): StatedType | undefined {
  return statedTypes(options).find((entry) => looseName(entry.name) === looseName(name))?.type;
}

/** Whether a column can become text, without harm, when its values have no other type in common. */
export function mayBeText(options: TableOptions, name: string): boolean {
  return (
    statedType(options, name) === 'text' ||
    [options.ignore, options.id, options.drop].some((names) => isNamed(names, name))
  );
}
