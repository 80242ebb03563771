// Bit-sliced isolation trees. A mask is 64 bytes with one bit for each row of a block, so one AND sends 128 rows
// through a split.
import { GRID, LEAF_BITS } from '../layout';

const MASK: usize = 64;

function setBit(masks: usize, ranks: usize, code: i32, offset: usize, bit: u32): void {
  const at = masks + <usize>load<u16>(ranks + <usize>code * 2) * MASK + offset;
  store<u32>(at, load<u32>(at) | bit);
}

/**
 * Makes masks[k] the rows of one column that lie above at least k of its cuts, for k from 0 to `cuts`.
 * ranks is u16[high − low + 1]: the number of cuts below each grid step.
 */
export function markCuts(
  column: usize,
  count: usize,
  low: i32,
  high: i32,
  ranks: usize,
  masks: usize,
  cuts: usize,
): void {
  memory.fill(masks, 0, (cuts + 1) * MASK);
  const lows = i32x4.splat(low);
  const highs = i32x4.splat(high);
  for (let row: usize = 0; row < count; row += 4) {
    const steps = i32x4.trunc_sat_f32x4_s(f32x4.floor(f32x4.mul(v128.load(column + row * 4), f32x4.splat(<f32>GRID))));
    const codes = i32x4.sub(i32x4.min_s(i32x4.max_s(steps, lows), highs), lows);
    const offset = (row >> 5) << 2;
    const bit = (<u32>1) << (<u32>row);
    setBit(masks, ranks, i32x4.extract_lane(codes, 0), offset, bit);
    setBit(masks, ranks, i32x4.extract_lane(codes, 1), offset, bit << 1);
    setBit(masks, ranks, i32x4.extract_lane(codes, 2), offset, bit << 2);
    setBit(masks, ranks, i32x4.extract_lane(codes, 3), offset, bit << 3);
  }
  for (let at = masks + cuts * MASK; at > masks; ) {
    at -= 16;
    v128.store(at, v128.or(v128.load(at), v128.load(at, MASK)));
  }
}

function split(parent: usize, above: usize, children: usize): void {
  const rows = v128.load(parent);
  const right = v128.and(rows, v128.load(above));
  v128.store(children, v128.xor(rows, right));
  v128.store(children, right, MASK);
}

/** A full adder: adds `bit` and `carry` to a plane of the sums, and returns the next carry. */
function addBit(plane: usize, bit: v128, carry: v128): v128 {
  const held = v128.load(plane);
  const half = v128.xor(held, bit);
  v128.store(plane, v128.xor(half, carry));
  return v128.or(v128.and(held, bit), v128.and(half, carry));
}

/**
 * Writes each row's sum of leaf values to out, i32[BLOCK]. The program is u32s, tree after tree:
 * the number of splits; (the parent's mask, the cut's mask) for each; then, for each bit of the leaf values, the
 * number of leaves that have it and their masks. Split s leaves its children in nodes[2s + 1] and nodes[2s + 2].
 * planes holds one mask for each of the `bits` bits of the sums.
 */
export function sumTrees(program: usize, trees: i32, nodes: usize, planes: usize, bits: usize, out: usize): void {
  memory.fill(nodes, 255, MASK);
  memory.fill(planes, 0, bits * MASK);
  const zero = i32x4.splat(0);
  let at = program;
  for (let tree = 0; tree < trees; tree++) {
    const splitsEnd = at + 4 + <usize>load<u32>(at) * 8;
    let children = nodes + MASK;
    for (at += 4; at < splitsEnd; at += 8, children += 2 * MASK) {
      const parent = <usize>load<u32>(at);
      const above = <usize>load<u32>(at, 4);
      split(parent, above, children);
      split(parent + 16, above + 16, children + 16);
      split(parent + 32, above + 32, children + 32);
      split(parent + 48, above + 48, children + 48);
    }
    let carry0 = zero;
    let carry1 = zero;
    let carry2 = zero;
    let carry3 = zero;
    for (let bit: usize = 0; bit < bits; bit++) {
      let set0 = zero;
      let set1 = zero;
      let set2 = zero;
      let set3 = zero;
      if (bit < <usize>LEAF_BITS) {
        const leavesEnd = at + 4 + <usize>load<u32>(at) * 4;
        for (at += 4; at < leavesEnd; at += 4) {
          const leaf = <usize>load<u32>(at);
          set0 = v128.or(set0, v128.load(leaf));
          set1 = v128.or(set1, v128.load(leaf, 16));
          set2 = v128.or(set2, v128.load(leaf, 32));
          set3 = v128.or(set3, v128.load(leaf, 48));
        }
      }
      const plane = planes + bit * MASK;
      carry0 = addBit(plane, set0, carry0);
      carry1 = addBit(plane + 16, set1, carry1);
      carry2 = addBit(plane + 32, set2, carry2);
      carry3 = addBit(plane + 48, set3, carry3);
    }
  }
  gatherBits(planes, bits, out);
}

/** Turns bit planes into one integer for each row. */
function gatherBits(planes: usize, bits: usize, out: usize): void {
  const lowLanes = i32x4(1, 2, 4, 8);
  const highLanes = i32x4(16, 32, 64, 128);
  for (let byte: usize = 0; byte < MASK; byte++) {
    let low = i32x4.splat(0);
    let high = low;
    for (let bit = bits; bit > 0; bit--) {
      const rows = v128.load8_splat(planes + (bit - 1) * MASK + byte);
      low = i32x4.sub(i32x4.add(low, low), i32x4.eq(v128.and(rows, lowLanes), lowLanes));
      high = i32x4.sub(i32x4.add(high, high), i32x4.eq(v128.and(rows, highLanes), highLanes));
    }
    v128.store(out + byte * 32, low);
    v128.store(out + byte * 32, high, 16);
  }
}
