/** DuckDB's type names: what kind of value each holds, and the type that holds two others. */

export type Kind = 'integer' | 'real' | 'boolean' | 'text' | 'instant' | 'clock' | 'duration' | 'other';

export const NULL_TYPE = '"NULL"';

const INTEGER_BITS: Record<string, number> = { TINYINT: 8, SMALLINT: 16, INTEGER: 32, BIGINT: 64 };

export function kindOf(type: string): Kind {
  if (/^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$|^DECIMAL\(\d+, ?0\)$/.test(type)) return 'integer';
  if (/^(FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\))$/.test(type)) return 'real';
  if (/^(VARCHAR|UUID|JSON)$/.test(type)) return 'text';
  if (/^(DATE|TIMESTAMP[A-Z_ ]*)$/.test(type)) return 'instant';
  if (/^TIME[A-Z_ ]*$/.test(type)) return 'clock';
  return type === 'BOOLEAN' ? 'boolean' : type === 'INTERVAL' ? 'duration' : 'other';
}

export function isNumeric(type: string): boolean {
  return kindOf(type) === 'integer' || kindOf(type) === 'real';
}

/** A list of (index, value) pairs, as svmlight's features become. */
export function isSparse(type: string): boolean {
  return /^STRUCT\("?index"? INTEGER, "?value"? DOUBLE\)\[\]$/.test(type);
}

/** The type of a list's items, if they are numbers. */
export function numericItem(type: string): string | undefined {
  return type.endsWith('[]') && isNumeric(type.slice(0, -2)) ? type.slice(0, -2) : undefined;
}

/** A struct's fields. Any other type has none. */
export function structFields(type: string): { name: string; type: string }[] {
  if (!/^STRUCT\(.*\)$/s.test(type)) return [];
  const fields = [''];
  let depth = 0;
  for (const [token] of type.slice('STRUCT('.length, -1).matchAll(/"[^"]*"|[^"]/g)) {
    depth += Number(token === '(') - Number(token === ')');
    if (token === ',' && depth === 0) fields.push('');
    else fields[fields.length - 1] += token;
  }
  return fields.map((field) => {
    const [, quotedName, name, own] = /^ ?(?:"((?:[^"]|"")*)"|(\S+)) (.*)$/s.exec(field) ?? ['', '', '', field];
    return { name: quotedName?.replaceAll('""', '"') ?? name, type: own };
  });
}

/** Digits before and after the point that an exact numeric type needs. */
function digitsOf(type: string): [number, number] {
  const decimal = /^DECIMAL\((\d+), ?(\d+)\)$/.exec(type);
  if (decimal) return [Number(decimal[1]) - Number(decimal[2]), Number(decimal[2])];
  return [type === 'UBIGINT' ? 20 : type === 'BIGINT' ? 19 : 10, 0];
}

function widenNumbers(a: string, b: string): string | undefined {
  if ([a, b].some((type) => type === 'DOUBLE' || type === 'FLOAT')) return 'DOUBLE';
  const bits = [a, b].map((type) => INTEGER_BITS[type] ?? 2 * INTEGER_BITS[type.slice(1)]);
  const integer = Object.keys(INTEGER_BITS).find((type) => INTEGER_BITS[type] === Math.max(...bits));
  if (integer) return integer;
  const [whole, fraction] = [0, 1].map((i) => Math.max(digitsOf(a)[i], digitsOf(b)[i]));
  return whole + fraction <= 38 ? `DECIMAL(${whole + fraction},${fraction})` : undefined;
}

/** The type that holds the values of both, if there is one. */
export function widen(a: string, b: string): string | undefined {
  if (a === b) return a;
  if (isNumeric(a) && isNumeric(b)) return widenNumbers(a, b);
  if ([a, b].every((type) => type === 'FLOAT[]' || type === 'DOUBLE[]')) return 'DOUBLE[]';
  if (kindOf(a) === 'text' && kindOf(b) === 'text') return 'VARCHAR';
  const ladders = [
    ['DATE', 'TIMESTAMP', 'TIMESTAMP_NS'],
    ['DATE', 'TIMESTAMP', 'TIMESTAMP WITH TIME ZONE'],
    ['TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ_NS'],
    ['TIME', 'TIME_NS'],
  ];
  return ladders
    .find((ladder) => ladder.includes(a) && ladder.includes(b))
    ?.findLast((type) => type === a || type === b);
}

/** A type in the words of a message. */
export function describeType(type: string): string {
  const words = {
    integer: 'a number',
    real: 'a number',
    boolean: 'true or false',
    text: 'text',
    instant: 'a date or time',
  };
  return words[kindOf(type) as keyof typeof words] ?? type;
}
