import { createHash } from 'node:crypto';
import compiled from './compiled.json';
import { type Content, Html, html } from './html';

const scriptHash = (): string => createHash('sha256').update(compiled.script).digest('base64');

/** One self-contained page. Its policy lets it fetch nothing, and run no script but its own. */
export function page(title: string, ...body: Content[]): string {
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-${scriptHash()}'`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Html(compiled.style)}</style>
</head>
<body>
<main><h1>${title}</h1>${body}</main>
<script>${new Html(compiled.script)}</script>
</body>
</html>
`.text;
}
