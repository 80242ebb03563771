/** How the report and the command both put things. */

export function metricName(key: string): string {
  return (
    { rocAuc: 'ROC-AUC', f1: 'F1' }[key] ??
    key.replace(/F1$/, ' F1').replace(/[A-Z](?!1)/g, (letter) => ` ${letter.toLowerCase()}`)
  );
}

/** A long number to six digits. The result files have it whole. */
export function shortNumber(value: string): string {
  return /^-?\d+\.\d{7,}(e[-+]\d+)?$/.test(value)
    ? String(Number(Number(value).toPrecision(Math.max(6, value.indexOf('.') + 2))))
    : value;
}
