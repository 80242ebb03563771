/**
 * Finds a node's best split by Gini impurity, from a histogram of i32[bin][slot]. A slot is a class that the node has.
 * More than two slots are padded to a multiple of four.
 */
import { SET_SPLIT, SHIFT_SPLIT } from '../../forest/layout';
import { total } from './lanes';

/** By chance alone, the best cut of k sorted categories gains about this much for each, in units of one fixed cut's gain. */
const CHANCE_GAIN: f64 = 0.64;
/** A bootstrap's repeated rows double what chance gains. */
const REPEATS: f64 = 2;

// The scratch memory: the best set, a column's occupied bins, their sort keys, and each slot's weight and total, as
// f64 and as f32, and its count on the left.
export let bestSet: usize = 0;
export let order: usize = 0;
let keys: usize = 0;
export let slotWeights: usize = 0;
export let slotTotals: usize = 0;
let laneWeights: usize = 0;
let laneTotals: usize = 0;
let lefts: usize = 0;
/** A bin's bytes in a histogram. */
export let binBytes: usize = 0;

let slots: usize = 0;
let draws: i32 = 0;
let weight: f64 = 0;
let minLeaf: i32 = 1;
export let bestGain: f64 = 0;
export let bestWord: u32 = 0;
/** Where the last scan cut: the number of the last bin of `order` that goes left. */
let place: i32 = 0;
let mostlyLeft: bool = false;

/** Returns the end of the memory that it takes. `classes` is padded. */
export function placeScratch(at: usize, classes: usize): usize {
  bestSet = at;
  order = at + 32;
  keys = at + 320;
  slotWeights = keys + 2048;
  slotTotals = slotWeights + 8 * classes;
  laneWeights = slotTotals + 8 * classes;
  laneTotals = laneWeights + 4 * classes;
  lefts = laneTotals + 4 * classes;
  return lefts + 4 * classes;
}

export function startNode(slotCount: usize, drawCount: i32, totalWeight: f64, leaf: i32): void {
  slots = slotCount;
  draws = drawCount;
  weight = totalWeight;
  minLeaf = leaf;
  bestGain = -1;
  binBytes = slots === 2 ? 8 : (4 * slots + 15) & ~15;
  for (let slot: usize = 0; slots > 2 && slot * 4 < binBytes; slot++) {
    store<f32>(laneWeights + 4 * slot, slot < slots ? <f32>load<f64>(slotWeights + 8 * slot) : 0);
    store<f32>(laneTotals + 4 * slot, slot < slots ? <f32>load<f64>(slotTotals + 8 * slot) : 0);
  }
}

function scanTwo(histogram: usize, bins: usize, from: i32, to: i32): f64 {
  const first = load<f64>(slotWeights);
  const second = load<f64>(slotWeights, 8);
  const whole = weight;
  const share = load<f64>(slotTotals) / whole;
  const least = minLeaf;
  const most = draws - minLeaf;
  let a = 0;
  let b = 0;
  // A positive float orders as its bits do, so the best gain and its place are found together without a branch.
  let best: i64 = -1;
  for (let i = 0; i <= to; i++) {
    const cell = histogram + 8 * <usize>load<u8>(bins + i);
    a += load<i32>(cell);
    b += load<i32>(cell, 4);
    const left = <f64>a * first + <f64>b * second;
    const excess = <f64>a * first - left * share;
    const gain = reinterpret<i64>((excess * excess) / (left * (whole - left)));
    const mark = ((gain >> 9) << 9) | ((<i64>(2 * (a + b) > least + most)) << 8) | <i64>i;
    const allowed = <i32>(i >= from) & <i32>(a + b >= least) & <i32>(a + b <= most);
    best = select<i64>(mark, best, allowed & <i32>(mark > best));
  }
  place = <i32>best & 255;
  mostlyLeft = (<i32>best & 256) !== 0;
  return best < 0 ? -1 : 2 * whole * reinterpret<f64>((best >> 9) << 9);
}

function scanMany(histogram: usize, bins: usize, from: i32, to: i32): f64 {
  const bytes = binBytes;
  const counts = lefts;
  const weights = laneWeights;
  const totals = laneTotals;
  const whole = weight;
  const perWeight = 1 / whole;
  let best: f64 = -1;
  let leftCounts = i32x4.splat(0);
  let left: f64 = 0;
  for (let at: usize = 0; at < bytes; at += 16) v128.store(counts + at, leftCounts);
  for (let i = 0; i <= to; i++) {
    const cell = histogram + bytes * <usize>load<u8>(bins + i);
    let added = f32x4.splat(0);
    for (let at: usize = 0; at < bytes; at += 16) {
      const own = v128.load(cell + at);
      v128.store(counts + at, i32x4.add(v128.load(counts + at), own));
      leftCounts = i32x4.add(leftCounts, own);
      added = f32x4.add(added, f32x4.mul(f32x4.convert_i32x4_s(own), v128.load(weights + at)));
    }
    left += <f64>total(added);
    const halves = i32x4.add(leftCounts, i32x4.shuffle(leftCounts, leftCounts, 2, 3, 0, 1));
    const count = i32x4.extract_lane(halves, 0) + i32x4.extract_lane(halves, 1);
    if (i < from || count < minLeaf || draws - count < minLeaf) continue;
    const share = f32x4.splat(<f32>(left * perWeight));
    let squares = f32x4.splat(0);
    for (let at: usize = 0; at < bytes; at += 16) {
      const own = f32x4.mul(f32x4.convert_i32x4_s(v128.load(counts + at)), v128.load(weights + at));
      const excess = f32x4.sub(own, f32x4.mul(share, v128.load(totals + at)));
      squares = f32x4.add(squares, f32x4.mul(excess, excess));
    }
    // Rounding must not make a very light side weigh nothing.
    const gain = (<f64>total(squares) * whole) / (left * max(whole - left, whole * 1e-6));
    if (gain <= best) continue;
    best = gain;
    place = i;
    mostlyLeft = 2 * count > draws;
  }
  return best;
}

/** Tries the cuts after `bins[from]` to `bins[to]`, and says whether one beats the node's best, less a `toll`. */
function improves(histogram: usize, bins: usize, from: i32, to: i32, toll: f64): bool {
  let gain = slots === 2 ? scanTwo(histogram, bins, from, to) : scanMany(histogram, bins, from, to);
  if (gain > 0) gain = max(gain - toll, gain / 64);
  if (gain <= bestGain) return false;
  bestGain = gain;
  return true;
}

function tryOrder(column: u32, histogram: usize, bins: usize, count: i32, chance: i32): void {
  let from = 0;
  let to = count - 2;
  if (chance >= 0) {
    const start = <i32>(load<u8>(bins) === 0);
    const end = count - 1 - <i32>(load<u8>(bins + count - 1) === 0);
    const low = <i32>load<u8>(bins + start);
    const drawn = low + ((chance * (<i32>load<u8>(bins + end) - low)) >> 16);
    while (from < to && from < end - 1 && <i32>load<u8>(bins + from + 1) <= drawn) from++;
    to = from;
  }
  if (!improves(histogram, bins, from, to, 0)) return;
  const below = <u32>load<u8>(bins + place);
  const above = <u32>load<u8>(bins + place + 1);
  const cut: u32 = below === 0 ? 0 : above === 0 ? 255 : (below + above - 1) >> 1;
  const missingLeft = load<u8>(bins) === 0 || (load<u8>(bins + count - 1) !== 0 && mostlyLeft);
  bestWord = (column << 16) | (missingLeft ? cut : (cut - 1) | <u32>SHIFT_SPLIT);
}

/** `chance` is from 0 to 65,535 for one random cut, or −1 for the best. Missing values are tried on both sides. */
export function tryNumber(column: u32, histogram: usize, count: i32, chance: i32): void {
  tryOrder(column, histogram, order, count, chance);
  if (load<u8>(order) !== 0 || count === 2) return;
  store<u8>(order + count, 0);
  tryOrder(column, histogram, order + 1, count, chance);
}

/**
 * Orders the categories by their share of one slot's class, and cuts that order. Absent ones join the larger side.
 * The order itself fits noise, so the cut is charged what it would gain by chance.
 */
export function trySet(column: u32, histogram: usize, count: i32, slot: usize, chance: i32): void {
  for (let i = 0; i < count; i++) {
    const bin = load<u8>(order + i);
    const cell = histogram + binBytes * <usize>bin;
    let all = 0;
    for (let other: usize = 0; other < slots; other++) all += load<i32>(cell + 4 * other);
    const key = <f64>load<i32>(cell + 4 * slot) / <f64>all;
    let at = i;
    for (; at > 0 && load<f64>(keys + 8 * (at - 1)) > key; at--) {
      store<f64>(keys + 8 * at, load<f64>(keys + 8 * (at - 1)));
      store<u8>(order + at, load<u8>(order + at - 1));
    }
    store<f64>(keys + 8 * at, key);
    store<u8>(order + at, bin);
  }
  const drawn = (chance * (count - 1)) >> 16;
  const share = load<f64>(slotTotals + 8 * slot) / weight;
  const toll = (CHANCE_GAIN * REPEATS * <f64>(count - 2) * 2 * share * (1 - share) * weight) / <f64>draws;
  if (!improves(histogram, order, chance < 0 ? 0 : drawn, chance < 0 ? count - 2 : drawn, toll)) return;
  bestWord = (column << 16) | <u32>SET_SPLIT;
  v128.store(bestSet, i32x4.splat(mostlyLeft ? 0 : -1));
  v128.store(bestSet, i32x4.splat(mostlyLeft ? 0 : -1), 16);
  const end = mostlyLeft ? count : place + 1;
  for (let i = mostlyLeft ? place + 1 : 0; end > i; i++) {
    const bin = <u32>load<u8>(order + i);
    store<u8>(bestSet + (bin >> 3), <u32>load<u8>(bestSet + (bin >> 3)) ^ (1 << (bin & 7)));
  }
}
