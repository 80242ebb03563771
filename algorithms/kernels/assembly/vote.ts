import { MORE_CLASSES, SET_SPLIT } from '../../forest/layout';

export function goesRight(word: u32, set: usize, bin: u32): u32 {
  return word & <u32>SET_SPLIT
    ? (<u32>load<u8>(set + (bin >> 3)) >> (bin & 7)) & 1
    : <u32>(((bin - ((word >> 8) & 1)) & 255) > (word & 255));
}

/**
 * Adds one tree's votes for `rows` (i32[count]) of u8[row][width] to u32[row][classes]. All rows step down one level
 * together, so their loads overlap and no branch depends on a row. `work` holds two lists of (row, link).
 */
export function voteTree(
  tree: usize,
  cells: usize,
  width: usize,
  rows: usize,
  count: usize,
  classes: usize,
  votes: usize,
  work: usize,
): void {
  const root = load<i32>(tree);
  for (let i: usize = 0; i < count; i++) store<u64>(work + 8 * i, ((<u64>root) << 32) | <u64>load<u32>(rows + 4 * i));
  const leaves = root < 0 ? work : work + 8 * count;
  let done = leaves;
  for (let end = root < 0 ? work : leaves; end > work; ) {
    for (let at = work; at < end; at += 8) {
      const row = load<u32>(at);
      const node = tree + 4 * load<u32>(at, 4);
      const word = load<u32>(node);
      const link = load<u32>(
        node + 4 * goesRight(word, node + 12, <u32>load<u8>(cells + <usize>row * width + (word >> 16))),
        4,
      );
      store<u32>(at, link, 4);
    }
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
    const own = votes + 4 * classes * load<u32>(at);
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
