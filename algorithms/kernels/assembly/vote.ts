import { MORE_CLASSES, SET_SPLIT } from '../../forest/layout';

function isInSet(set: usize, bin: u32): u32 {
  return (load<u32>(set + ((bin >> 5) << 2)) >> bin) & 1;
}

function isAbove(shift: u32, cut: u32, bin: u32): u32 {
  return <u32>(((bin - shift) & 255) > cut);
}

export function goesRight(word: u32, set: usize, bin: u32): u32 {
  return word & <u32>SET_SPLIT ? isInSet(set, bin) : isAbove((word >> 8) & 1, word & 255, bin);
}

/** Takes a (row's address, link) pair through its split, in a tree that has no sets. */
function stepNumber(tree: usize, pair: usize): void {
  const node = tree + 4 * load<u32>(pair, 4);
  const bin = <u32>load<u8>(load<u32>(pair) + <u32>load<u16>(node, 2));
  store<u32>(pair, load<u32>(node + 4 * isAbove(load<u8>(node, 1), load<u8>(node), bin), 4), 4);
}

/** The same in any tree. It tries the split both ways, since no processor could guess its kind. */
function stepAny(tree: usize, pair: usize): void {
  const node = tree + 4 * load<u32>(pair, 4);
  const word = load<u32>(node);
  const bin = <u32>load<u8>(load<u32>(pair) + (word >> 16));
  const both = (isInSet(node + 12, bin) << 1) | isAbove((word >> 8) & 1, word & 255, bin);
  store<u32>(pair, load<u32>(node + 4 * ((both >> <u32>((word & <u32>SET_SPLIT) !== 0)) & 1), 4), 4);
}

/**
 * Adds one tree's votes for `rows` (i32[count]) of u8[row][width] to u32[row][classes]. All rows step down one level
 * together, so their loads overlap and no branch depends on a row. `work` holds two lists of pairs.
 */
export function voteTree(
  tree: usize,
  hasSets: bool,
  cells: u32,
  width: u32,
  rows: usize,
  count: usize,
  classes: usize,
  votes: usize,
  work: usize,
): void {
  const root = load<i32>(tree);
  for (let i: usize = 0; i < count; i++)
    store<u64>(work + 8 * i, ((<u64>root) << 32) | <u64>(cells + width * load<u32>(rows + 4 * i)));
  const leaves = root < 0 ? work : work + 8 * count;
  let done = leaves;
  for (let end = root < 0 ? work : leaves; end > work; ) {
    let next = work;
    for (; !hasSets && next + 24 < end; next += 32) {
      inline.always(stepNumber(tree, next));
      inline.always(stepNumber(tree, next + 8));
      inline.always(stepNumber(tree, next + 16));
      inline.always(stepNumber(tree, next + 24));
    }
    for (; next < end; next += 8) inline.always(stepAny(tree, next));
    // A pass of its own, since a store whose address waits on a slow load holds up the loads after it.
    let kept = work;
    for (let at = work; at < end; at += 8) {
      const pair = load<u64>(at);
      const ended = (<u32>(pair >> 63)) << 3;
      store<u64>(kept, pair);
      store<u64>(done, pair);
      kept += 8 - ended;
      done += ended;
    }
    end = kept;
  }
  for (let at = leaves; at < leaves + 8 * count; at += 8) {
    const own = votes + 4 * classes * ((load<u32>(at) - cells) / width);
    for (let leaf = tree + 4 * ~load<u32>(at, 4); ; leaf += 4) {
      const word = load<u32>(leaf);
      const cell = own + 4 * ((word >> 16) & 1023);
      store<u32>(cell, load<u32>(cell) + (word & 65535));
      if (!(word & <u32>MORE_CLASSES)) break;
    }
  }
}

/** Reads a byte of every cache line in order, which memory serves far faster than the same lines at random. */
export function warm(start: usize, bytes: usize): u32 {
  let total: u32 = 0;
  for (let at = start; at < start + bytes; at += 64) total += load<u8>(at);
  return total;
}
