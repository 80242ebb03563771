/**
 * Grows one tree, depth first. The table is u8[row][column]. An entry is 8 bytes: its row's offset in the table (u32),
 * its class (u16) and how often it was drawn (u16). A split moves a node's entries to the other of two buffers.
 */
import { BATCH, FULL_VOTE, MORE_CLASSES, SET_SPLIT } from '../../forest/layout';
import {
  bestGain,
  bestSet,
  bestWord,
  binBytes,
  order,
  placeScratch,
  slotTotals,
  slotWeights,
  startNode,
  tryNumber,
  trySet,
} from './split';
import { goesRight } from './vote';

/** Knuth's, for a 64-bit linear congruential generator. */
const MULTIPLIER: u64 = ((<u64>0x5851f42d) << 32) | 0x4c957f2d;

let cells: usize = 0;
let levels: usize = 0;
let isSet: usize = 0;
let classes: usize = 0;
let classWeights: usize = 0;
// In the scratch memory. Between nodes, `totals`, `seen` and `histograms` are all zero.
let totals: usize = 0;
let slotOf: usize = 0;
let classOf: usize = 0;
let batch: usize = 0;
let seen: usize = 0;
let histograms: usize = 0;
let stack: usize = 0;

let pool: usize = 0;
let poolSize: u32 = 0;
let firstGroup: u32 = 0;
let tries: u32 = 0;
let minLeaf: i32 = 1;
let maxDepth: i32 = 0;
let randomCuts: bool = false;
let state: u64 = 0;

let slots: usize = 0;
let nodeDraws: i32 = 0;
let nodeWeight: f64 = 0;

export function setTable(table: usize, bins: usize, sets: usize, count: usize, weights: usize, scratch: usize): void {
  cells = table;
  levels = bins;
  isSet = sets;
  classes = count;
  classWeights = weights;
  const padded = (count + 4) & ~3;
  totals = placeScratch(scratch, padded);
  slotOf = totals + 4 * padded;
  classOf = slotOf + 4 * padded;
  batch = classOf + 4 * padded;
  seen = batch + 4 * <usize>BATCH;
  histograms = seen + 256 * <usize>BATCH;
  stack = histograms + 1024 * padded * <usize>BATCH;
}

/** `columns` is i32[size]. Candidates are drawn in proportion from its first `group` and from the rest. */
export function setRules(columns: usize, size: u32, group: u32, count: u32, leaf: i32, depth: i32, random: bool): void {
  pool = columns;
  poolSize = size;
  firstGroup = group;
  tries = count;
  minLeaf = leaf;
  maxDepth = depth;
  randomCuts = random;
}

function below(count: u32): u32 {
  state = state * MULTIPLIER + 1;
  return <u32>(((state >> 32) * <u64>count) >> 32);
}

function drawColumn(at: u32, end: u32): u32 {
  const other = pool + 4 * (at + below(end - at));
  const column = load<u32>(other);
  store<u32>(other, load<u32>(pool + 4 * at));
  store<u32>(pool + 4 * at, column);
  return column;
}

/** Moves a class's count, unless it is 0, to the next slot. */
function addSlot(label: usize): void {
  const count = load<i32>(totals + 4 * label);
  const weight = load<f64>(classWeights + 8 * label);
  store<i32>(totals + 4 * label, 0);
  store<u32>(slotOf + 4 * label, select<u32>(4 * <u32>slots, load<u32>(slotOf + 4 * label), count > 0));
  store<u32>(classOf + 4 * slots, label);
  store<f64>(slotWeights + 8 * slots, weight);
  store<f64>(slotTotals + 8 * slots, weight * <f64>count);
  slots += <usize>(count > 0);
  nodeDraws += count;
  nodeWeight += weight * <f64>count;
}

/** Gives each class of the node a slot, so that deep nodes do not pay for the classes that they lack. */
function countClasses(start: usize, end: usize): void {
  const counts = totals;
  for (let entry = start; entry < end; entry += 8) {
    const cell = counts + 4 * <usize>load<u16>(entry, 4);
    store<i32>(cell, load<i32>(cell) + <i32>load<u16>(entry, 6));
  }
  slots = 0;
  nodeDraws = 0;
  nodeWeight = 0;
  if (end - start < 8 * classes) for (let entry = start; entry < end; entry += 8) addSlot(<usize>load<u16>(entry, 4));
  else for (let label: usize = 0; label < classes; label++) addSlot(label);
}

function add(histogram: usize, marks: usize, stride: usize, bin: usize, count: i32): void {
  store<i32>(histogram + bin * stride, load<i32>(histogram + bin * stride) + count);
  store<u8>(marks + bin, 1);
}

/** One pass fills the histograms of up to four columns. */
function fill(start: usize, end: usize, size: u32): void {
  const stride = binBytes;
  const marks = seen;
  const slotTable = slotOf;
  const first = histograms;
  const a = cells + load<u32>(batch);
  const b = cells + load<u32>(batch, 4);
  const c = cells + load<u32>(batch, 8);
  const d = cells + load<u32>(batch, 12);
  for (let entry = start; entry < end; entry += 8) {
    const row = load<u32>(entry);
    const own = first + load<u32>(slotTable + 4 * <usize>load<u16>(entry, 4));
    const count = <i32>load<u16>(entry, 6);
    const binA = <usize>load<u8>(a + row);
    const binB = <usize>load<u8>(b + row);
    const binC = <usize>load<u8>(c + row);
    const binD = <usize>load<u8>(d + row);
    add(own, marks, stride, binA, count);
    if (size > 1) add(own, marks, stride, 256 + binB, count);
    if (size > 2) add(own, marks, stride, 512 + binC, count);
    if (size > 3) add(own, marks, stride, 768 + binD, count);
  }
}

/** Lists the marked bins in `order`, and clears the marks. */
function listBins(marks: usize, bins: usize): i32 {
  let next = order;
  for (let base: usize = 0; base < bins; base += 64) {
    let mask: u64 = 0;
    for (let part: usize = 0; part < 64; part += 16) {
      mask |= (<u64>i8x16.bitmask(i16x8.shl(v128.load(marks + base + part), 7))) << (<u64>part);
      v128.store(marks + base + part, i32x4.splat(0));
    }
    for (; mask !== 0; mask &= mask - 1) store<u8>(next++, base + <usize>ctz(mask));
  }
  return <i32>(next - order);
}

function tryColumn(column: u32, at: usize, start: usize, end: usize): void {
  const histogram = histograms + 256 * binBytes * at;
  const count = listBins(seen + 256 * at, <usize>load<u16>(levels + 2 * column));
  if (count > 1) {
    const chance = randomCuts ? <i32>below(65536) : -1;
    if (load<u8>(isSet + column)) {
      const label = <usize>load<u16>(start + 8 * below(<u32>(end - start) >> 3), 4);
      trySet(column, histogram, count, load<u32>(slotOf + 4 * label) >> 2, chance);
    } else tryNumber(column, histogram, count, chance);
  }
  if (slots === 2) for (let i = 0; i < count; i++) store<u64>(histogram + 8 * <usize>load<u8>(order + i), 0);
  else {
    for (let i = 0; i < count; i++) {
      const cell = histogram + binBytes * <usize>load<u8>(order + i);
      for (let lanes = cell; lanes < cell + binBytes; lanes += 16) v128.store(lanes, i32x4.splat(0));
    }
  }
}

/** Tries `tries` columns, and more until one of them can split the node. */
function findSplit(start: usize, end: usize): bool {
  startNode(slots, nodeDraws, nodeWeight, minLeaf);
  const offset = <u64>below(poolSize);
  let drawn: u32 = 0;
  let fromFirst: u32 = 0;
  while (drawn < poolSize && (drawn < tries || bestGain < 0)) {
    const size = min(<u32>BATCH, (drawn < tries ? tries : poolSize) - drawn);
    for (let i: u32 = 0; i < size; i++, drawn++) {
      const first = <u64>(fromFirst + 1) * poolSize <= <u64>(drawn + 1) * firstGroup + offset;
      const column = first ? drawColumn(fromFirst++, firstGroup) : drawColumn(firstGroup + drawn - fromFirst, poolSize);
      store<u32>(batch + 4 * i, column);
    }
    fill(start, end, size);
    for (let i: u32 = 0; i < size; i++) tryColumn(load<u32>(batch + 4 * i), i, start, end);
  }
  return bestGain >= 0;
}

/** Writes each entry to both ends of `target` and moves one of them on. Returns where the right ones start. */
function divide(start: usize, end: usize, target: usize): usize {
  const word = bestWord;
  const set = bestSet;
  const column = cells + (word >> 16);
  let left = target;
  let right = target + end - start - 8;
  for (let at = start; at < end; at += 8) {
    const entry = load<u64>(at);
    const step = 8 * goesRight(word, set, <u32>load<u8>(column + <u32>entry));
    store<u64>(left, entry);
    store<u64>(right, entry);
    left += 8 - step;
    right -= step;
  }
  return left;
}

function writeLeaf(at: usize): void {
  for (let slot: usize = 0; slot < slots; slot++) {
    const vote = <u32>nearest((<f64>FULL_VOTE * load<f64>(slotTotals + 8 * slot)) / nodeWeight);
    const more: u32 = slot + 1 < slots ? <u32>MORE_CLASSES : 0;
    store<u32>(at + 4 * slot, more | (load<u32>(classOf + 4 * slot) << 16) | vote);
  }
}

function push(top: usize, start: usize, end: usize, link: u32, depth: i32, limit: u32): usize {
  store<u32>(top, start);
  store<u32>(top, end, 4);
  store<u32>(top, link, 8);
  store<i32>(top, depth, 12);
  store<u32>(top, limit, 16);
  return top + 20;
}

/**
 * Writes the tree, and returns its words: at most `budget`, which a split shares between its sides by their rows.
 * `spare` lies above `entries`. Adds each split's gain to `gains`, f64[column].
 */
export function growTree(
  entries: usize,
  spare: usize,
  count: usize,
  seed: u32,
  tree: usize,
  budget: u32,
  gains: usize,
): u32 {
  state = <u64>seed * MULTIPLIER;
  for (let label: usize = 0; label < classes; label++) store<u32>(tree + 4 * label, (label << 16) | <u32>FULL_VOTE, 4);
  let used = <u32>classes + 1;
  let top = push(stack, entries, entries + 8 * count, 0, 0, budget);
  while (top > stack) {
    top -= 20;
    const start = <usize>load<u32>(top);
    const end = <usize>load<u32>(top, 4);
    const link = tree + 4 * load<u32>(top, 8);
    const depth = load<i32>(top, 12);
    const limit = load<u32>(top, 16);
    countClasses(start, end);
    if (slots === 1) {
      store<u32>(link, ~(1 + load<u32>(classOf)));
      continue;
    }
    const leafWords = <u32>slots;
    const hasRoom = depth < maxDepth && nodeDraws >= 2 * minLeaf && used + 11 + 2 * leafWords <= limit;
    if (!hasRoom || !findSplit(start, end)) {
      store<u32>(link, ~used);
      writeLeaf(tree + 4 * used);
      used += leafWords;
      continue;
    }
    const node = used;
    const column = bestWord >> 16;
    const setWords: u32 = bestWord & <u32>SET_SPLIT ? (<u32>load<u16>(levels + 2 * column) + 31) >> 5 : 0;
    store<u32>(link, node);
    store<u32>(tree + 4 * node, bestWord);
    for (let i: u32 = 0; i < setWords; i++) store<u32>(tree + 4 * (node + 3 + i), load<u32>(bestSet + 4 * i));
    used += 3 + setWords;
    store<f64>(gains + 8 * column, load<f64>(gains + 8 * column) + bestGain);
    const target = start < spare ? start + (spare - entries) : start - (spare - entries);
    const middle = divide(start, end, target);
    const share = <u32>((<f64>(limit - used - 2 * leafWords) * <f64>(middle - target)) / <f64>(end - start));
    top = push(top, middle, target + end - start, node + 2, depth + 1, limit);
    top = push(top, target, middle, node + 1, depth + 1, used + leafWords + share);
  }
  return used;
}
