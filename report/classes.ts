/** The parts of a report that show classes. */
import { counted } from '../data/errors';
import { chart, type Point } from './charts';
import { type Content, clip, section, sideBySide, table } from './html';
import type { ClassFacts } from './input';

const MOST_CLASSES = 30;
const MOST_BARS = 15;

function fixed(value?: number): string {
  return value?.toFixed(3) ?? '';
}

/** The commonest classes, in their own order. */
function shownClasses({ classes = [] }: ClassFacts): number[] {
  return [...classes.keys()]
    .sort((a, b) => (classes[b].rows ?? 0) - (classes[a].rows ?? 0))
    .slice(0, MOST_CLASSES)
    .sort((a, b) => a - b);
}

function confusionSection(facts: ClassFacts): Content {
  const { classes = [], confusion } = facts;
  if (!confusion) return false;
  const shown = shownClasses(facts);
  const counts = shown.map((actual) => shown.map((predicted) => confusion[actual][predicted]));
  const note = `A cell is darker the more of its actual class it holds.${shown.length < classes.length ? ` These are the ${shown.length} commonest of ${counted(classes.length)} classes.` : ''}`;
  return section(
    'Confusion matrix',
    note,
    chart(
      { kind: 'confusion', classes: shown.map((c) => clip(classes[c].value, 16)), counts },
      'Actual against predicted classes',
    ),
  );
}

function importanceSection({ importance = [] }: ClassFacts): Content {
  const bars = importance.slice(0, MOST_BARS).map(({ column, share }): [string, number] => [clip(column, 30), share]);
  return (
    bars.length > 0 &&
    section(
      'Importance',
      "Each column's share of the impurity that the splits removed.",
      chart({ kind: 'bars', bars, unit: 'share (%)', percent: true }, 'The most important columns'),
    )
  );
}

/** For the positive class, or else the one that is hardest to find. */
function curveSections({ classes = [], label }: ClassFacts): Content {
  const drawn = classes
    .filter(({ roc }) => roc?.length)
    .sort((a, b) => (a.averagePrecision ?? 1) - (b.averagePrecision ?? 1));
  const positive = drawn.find(({ value }) => value === label?.positive[0]);
  const own = positive ?? drawn[0];
  if (!own) return false;
  const which = `For the class ${clip(own.value)}${positive ? '' : ', the hardest to find,'} against the rest.`;
  const curve = (x: string, y: string, points: Point[] = [], diagonal = false): Content =>
    chart({ kind: 'curve', x, y, points, diagonal }, `${y} against ${x}`);
  return sideBySide(
    section(
      'ROC curve',
      `${which} Its area is ${fixed(own.rocAuc)}.`,
      curve('false positive rate', 'true positive rate', own.roc, true),
    ),
    section(
      'Precision and recall',
      `${which} The average precision is ${fixed(own.averagePrecision)}.`,
      curve('recall', 'precision', own.precisionRecall),
    ),
  );
}

function classSection(facts: ClassFacts): Content {
  const { classes = [], confusion } = facts;
  const rows = shownClasses(facts)
    .map((c) => classes[c])
    .map(({ value, rows = 0, precision, recall, f1 }) => [
      clip(value),
      counted(rows),
      fixed(precision),
      fixed(recall),
      fixed(f1),
    ]);
  return confusion && section('Classes', false, table(['class', 'rows ', 'precision ', 'recall ', 'F1 '], rows));
}

function reductionSection({ reduction }: ClassFacts): Content {
  if (!reduction) return false;
  const { method, reason, features, selected, extracted, candidates } = reduction;
  const rows = candidates.map((own) => [
    own.method,
    counted(own.selected),
    counted(own.extracted),
    own.brier.toFixed(4),
  ]);
  const note = `The choice was “${method}”, because ${reason}. Of ${counted(features)} features, a tree gets ${counted(selected)} as they are, and ${counted(extracted)} extracted.`;
  return section(
    'Reduction',
    note,
    rows.length > 0 && table(['tried', 'selected ', 'extracted ', 'Brier score '], rows),
  );
}

export function classSections(facts: ClassFacts): Content {
  return [
    sideBySide(confusionSection(facts), importanceSection(facts)),
    curveSections(facts),
    sideBySide(classSection(facts), reductionSection(facts)),
  ];
}
