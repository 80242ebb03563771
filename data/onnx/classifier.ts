/** A classifier as an ONNX graph: its fields become bins, each group of trees gets its view of those, and the votes decide. */
import { range } from '../../algorithms/arrays';
import { type Bins, binsOf, MIDDLE_RANK } from '../../algorithms/forest/bins';
import { MORE_CLASSES, SET_SPLIT, SHIFT_SPLIT } from '../../algorithms/forest/layout';
import { padded } from '../../algorithms/reduction/dense';
import { countExtracted, type Reduction, shapeOf } from '../../algorithms/reduction/view';
import { fieldsOf } from '../encoding/fields';
import { InputError } from '../errors';
import { decisionOf } from '../model/classes';
import type { ClassifierModel } from '../model/model';
import { addFields, lookUp } from './fields';
import { Graph } from './graph';
import { sumTrees, type Test, type TreeNode } from './trees';

/** A search tree whose leaves put a feature's bin in the target of the same number. */
function binningTree(bins: Bins, feature: number): TreeNode[] {
  const { tops } = binsOf(bins, feature);
  const nodes: TreeNode[] = [];
  const add = (low: number, high: number): number => {
    const id = nodes.push({ adds: [[feature, low]] }) - 1;
    const middle = (low + high) >> 1;
    // Only a missing value belongs in bin 0, and no comparison with NaN is true.
    const cut = middle === 0 ? Number.NaN : tops[middle];
    if (low < high)
      nodes[id] = {
        feature,
        mode: 'LEQ',
        cut,
        missingPasses: low === 0,
        yes: add(low, middle),
        no: add(middle + 1, high),
      };
    return id;
  };
  add(0, tops.length - 1);
  return nodes;
}

/** The tests that send a row right at the split that starts at `link`. */
function testsOf(words: Int32Array, link: number, levels: Uint16Array): Pick<Test, 'mode' | 'cut'>[] {
  const [word, cut] = [words[link], words[link] & 255];
  if (!(word & SET_SPLIT))
    return word & SHIFT_SPLIT
      ? [{ mode: 'GT', cut: cut + 1 }, ...(cut < 255 ? [{ mode: 'LEQ', cut: 0 } as const] : [])]
      : [{ mode: 'GT', cut }];
  const right = range(levels[word >>> 16]).filter((bin) => (words[link + 3 + (bin >> 5)] >> (bin & 31)) & 1);
  return [{ mode: 'LEQ', cut: -1 } as const, ...Array.from(right, (bin) => ({ mode: 'EQ', cut: bin }) as const)];
}

function votingTree(words: Int32Array, levels: Uint16Array): TreeNode[] {
  const nodes: TreeNode[] = [];
  const add = (link: number): number => {
    const id = nodes.length;
    if (link < 0) {
      const adds: [number, number][] = [];
      for (let at = ~link; at === ~link || words[at - 1] & MORE_CLASSES; at++)
        adds.push([(words[at] >> 16) & 1023, words[at] & 65535]);
      return nodes.push({ adds }) - 1;
    }
    const tests = testsOf(words, link, levels);
    nodes.length += tests.length;
    const [left, right] = [add(words[link + 1]), add(words[link + 2])];
    tests.forEach((test, i) => {
      nodes[id + i] = {
        ...test,
        feature: words[link] >>> 16,
        yes: right,
        no: i + 1 < tests.length ? id + i + 1 : left,
      };
    });
    return id;
  };
  add(words[0]);
  return nodes;
}

function addView(graph: Graph, binned: string, bins: Bins, reduction: Reduction): string {
  const pick = (features: Int32Array): string =>
    graph.apply('Gather', [binned, graph.constant({ type: 'int64', values: features })], { axis: { int: 1 } });
  if (!reduction.projection) return pick(reduction.columns);
  const { inputs, weights } = reduction.projection;
  const count = countExtracted(reduction);
  const places = graph.apply('Add', [
    graph.cast(pick(inputs), 'int64'),
    graph.constant({ type: 'int64', values: inputs.map((feature) => bins.starts[feature]) }),
  ]);
  const ranks = lookUp(
    graph,
    Float64Array.from(bins.ranks, (rank) => rank - MIDDLE_RANK),
    places,
  );
  const matrix = Float64Array.from(
    range(inputs.length * count),
    (i) => weights[(i % count) * padded(inputs.length) + Math.floor(i / count)],
  );
  const sums = graph.apply('MatMul', [
    ranks,
    graph.constant({ type: 'double', values: matrix, shape: [inputs.length, count] }),
  ]);
  const rounded = graph.apply('Floor', [graph.apply('Add', [sums, graph.scalar(MIDDLE_RANK + 0.5)])]);
  const extracted = graph.apply('Clip', [rounded, graph.scalar(1), graph.scalar(255)]);
  return reduction.columns.length
    ? graph.apply('Concat', [pick(reduction.columns), extracted], { axis: { int: 1 } })
    : extracted;
}

function addDecision(graph: Graph, model: ClassifierModel, probabilities: string): string {
  const { positive, threshold } = decisionOf(model, {});
  const across = graph.constant({ type: 'int64', values: [1] });
  const others = graph.apply('Sub', [
    probabilities,
    graph.constant({ type: 'double', values: model.classes.map((_, c) => (c === positive ? 2 : 0)) }),
  ]);
  const best = graph.apply('ArgMax', [others], { axis: { int: 1 }, keepdims: { int: 0 } });
  if (positive < 0) return best;
  const code = graph.constant({ type: 'int64', values: [positive], shape: [] });
  const bar =
    threshold === undefined
      ? graph.apply('ReduceMax', [others, across], { keepdims: { int: 0 } })
      : graph.scalar(threshold);
  return graph.apply('Where', [
    graph.apply('Greater', [graph.apply('Gather', [probabilities, code], { axis: { int: 1 } }), bar]),
    code,
    best,
  ]);
}

export function classifierGraph(model: ClassifierModel): Graph {
  if (model.sparse)
    throw new InputError(
      'ONNX export needs an input for each column, so it does not cover a model of sparse svmlight features.',
    );
  const { columns, bins, groups, classes } = model;
  const graph = new Graph();
  const fields = fieldsOf(columns);
  const values = addFields(graph, columns).map((value, f) => {
    const { levels } = fields[f];
    return levels ? lookUp(graph, [...range(levels), Number.NaN], value) : value;
  });
  const binned = sumTrees(
    graph,
    graph.stack(values),
    fields.map((_, f) => binningTree(bins, f)),
    fields.length,
  );
  const votes = groups
    .map(({ reduction, trees }) => {
      const { levels } = shapeOf(bins, reduction);
      return sumTrees(
        graph,
        addView(graph, binned, bins, reduction),
        trees.map((tree) => votingTree(tree, levels)),
        classes.length,
      );
    })
    .reduce((a, b) => graph.apply('Add', [a, b]));
  const probabilities = graph.apply('Div', [
    votes,
    graph.apply('ReduceSum', [votes, graph.constant({ type: 'int64', values: [1] })]),
  ]);
  graph.output(
    'prediction',
    'string',
    graph.apply('Gather', [
      graph.constant({ type: 'string', values: classes }),
      addDecision(graph, model, probabilities),
    ]),
  );
  graph.output('probabilities', 'double', probabilities, classes.length);
  return graph;
}
