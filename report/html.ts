/** Markup in which every value is escaped unless it is markup itself, so that users' text stays text. */

export class Html {
  constructor(readonly text: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  return content === false || content === undefined
    ? ''
    : String(content).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((text, part, i) => text + render(values[i - 1]) + part));
}

/** Cuts a name or value to a length that keeps the page small. */
export function clip(text: string, most = 80): string {
  return text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
}

export function section(title: string, note: Content, ...body: Content[]): Html {
  return html`<section><h2>${title}</h2>${note && html`<p class="note">${note}</p>`}${body}</section>`;
}

/** A heading that ends in a space marks a column of numbers. */
export function table(head: string[], rows: Content[][]): Html {
  const side = (column: number): string => (head[column].endsWith(' ') ? 'number' : '');
  const body = rows.map((row) => html`<tr>${row.map((cell, i) => html`<td class="${side(i)}">${cell}</td>`)}</tr>`);
  return html`<div class="scroll"><table><thead><tr>${head.map((name, i) => html`<th class="${side(i)}">${name}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>`;
}

export function tiles(figures: [name: string, value: string][]): Html {
  return html`<dl class="tiles">${figures.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function sideBySide(...sections: Content[]): Html {
  return html`<div class="pair">${sections}</div>`;
}
