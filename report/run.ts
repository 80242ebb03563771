/** The parts of a report that every run has. */
import { counted } from '../data/errors';
import { chart } from './charts';
import { type Content, clip, html, section, table } from './html';
import type { RunFacts } from './input';

const MOST_COLUMNS = 300;
const MOST_DRIFTS = 50;

export function warningSection({ warnings }: RunFacts): Content {
  return (
    warnings.length > 0 &&
    section('Warnings', false, html`<ul>${warnings.map((warning) => html`<li>${clip(warning, 600)}</li>`)}</ul>`)
  );
}

export function driftSection({ drift }: RunFacts): Content {
  if (!drift) return false;
  if (drift.length === 0) return section('Drift', 'No column has moved far from the data that the model learned.');
  const rows = drift
    .slice(0, MOST_DRIFTS)
    .map(({ column, index, change }) => [clip(column), index.toFixed(2), clip(change, 200)]);
  return section(
    'Drift',
    'These columns have moved away from the data that the model learned. An index over 0.25 is a large change.',
    table(['column', 'index ', 'change'], rows),
  );
}

export function columnSection({ columns }: RunFacts): Content {
  const shown = columns.filter(({ role }) => role !== 'dropped');
  // In a wide table, the columns that were left out are the news.
  const ordered =
    shown.length > MOST_COLUMNS
      ? shown.toSorted((a, b) => Number(a.role === 'feature') - Number(b.role === 'feature'))
      : shown;
  const rows = ordered
    .slice(0, MOST_COLUMNS)
    .map(({ name, role, reason, missing, unseen }) => [
      clip(name),
      role,
      missing ? counted(missing) : '',
      unseen ? counted(unseen) : '',
      clip(reason, 160),
    ]);
  const note =
    shown.length > MOST_COLUMNS && `The first ${MOST_COLUMNS} of ${counted(shown.length)}. summary.json has them all.`;
  return section('Columns', note, table(['column', 'role', 'missing ', 'unseen ', 'why'], rows));
}

export function timeSection({ stages, cost }: RunFacts): Content {
  const bars = stages
    .filter(({ tasks, seconds }) => tasks > 0 || seconds > 0.002)
    .map(({ name, tasks, seconds }): [string, number] => [
      tasks > 1 ? `${name} (${counted(tasks)} tasks)` : name,
      seconds,
    ]);
  return section(
    'Time per stage',
    cost && `On AWS this run would cost about $${cost.dollars}.`,
    chart({ kind: 'bars', bars, unit: 'seconds' }, 'The time that each stage took'),
  );
}
