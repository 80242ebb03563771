/** report.html: what a run found, on one page. */
import { counted } from '../data/errors';
import { anomalySections, topSection } from './anomalies';
import { chart } from './charts';
import { classSections } from './classes';
import { type Content, clip, html, section, tiles } from './html';
import type { ClassFacts, Pictures, RunFacts, StreamFacts } from './input';
import { page } from './page';
import { columnSection, driftSection, timeSection, warningSection } from './run';
import { metricName } from './words';

const MOST_METRICS = 4;

function timelineSection({ stream }: StreamFacts): Content {
  const buckets = (stream?.timeline ?? []).flatMap(
    ({ firstRow: row, meanScore: mean, highestScore: highest, flagged }) =>
      mean === null || highest === null ? [] : [{ row, mean, highest, flagged }],
  );
  const note =
    'The line is the mean score, and the band reaches to the highest. A red dot marks a stretch with a flagged row.';
  return (
    buckets.length > 0 &&
    section('Scores over time', note, chart({ kind: 'timeline', buckets }, 'Scores in the order of the rows'))
  );
}

/** `source` names the input. */
export function renderReport(source: string, facts: RunFacts & ClassFacts & StreamFacts, pictures: Pictures): string {
  const { pipeline, rows, flagged, files, seconds, metrics = {}, settings, classes, label, model, version } = facts;
  const share = flagged ? ` (${Number(((100 * flagged) / rows).toPrecision(2))}%)` : '';
  const measures = Object.entries(metrics)
    .filter(([name]) => classes || name !== 'accuracy')
    .slice(0, MOST_METRICS);
  const counts: [string, string][] =
    classes && !label?.positive.length
      ? []
      : [[(classes ? `predicted ${clip(label?.positive[0] ?? '', 24)}` : 'flagged') + share, counted(flagged)]];
  const honest = pipeline === 'train' ? ' Each row was judged only by trees that never saw it.' : '';
  return page(
    `${classes ? `Predictions of ${clip(label?.column ?? '')}` : 'Anomalies'} in ${clip(source)}`,
    html`<p class="note">shardwood ${pipeline} read ${counted(files)} ${files === 1 ? 'file' : 'files'} in ${seconds.toFixed(1)} s.${honest}</p>`,
    tiles([
      ['rows', counted(rows)],
      ...counts,
      ...measures.map(([name, value]): [string, string] => [metricName(name), value.toFixed(3)]),
    ]),
    warningSection(facts),
    timelineSection(facts),
    classes
      ? classSections(facts)
      : rows > 0 && anomalySections(pictures, settings.top === undefined ? facts.threshold : undefined),
    (!classes || Boolean(settings.id)) && topSection(pictures.top, settings.id, files > 1),
    driftSection(facts),
    columnSection(facts),
    timeSection(facts),
    html`<footer>Shardwood ${version}${model && `. Model ${model.hash.slice(0, 16)}, method ${model.method}`}</footer>`,
  );
}
