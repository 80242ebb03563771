/**
 * A tree is an array of 32-bit words. Word 0 links to the root. A link is the place of a split, or the complement of
 * the place of a leaf. Words 1 to `classes` are the pure leaves, which the whole tree shares.
 *
 * A split is `column << 16 | flags | cut`, its left link and its right link. Bins above the cut go right.
 * A leaf has a word for each of its classes: `MORE_CLASSES | class << 16 | vote`.
 */

/** Subtracts one from the bin first, which wraps a missing value (bin 0) around to the right. */
export const SHIFT_SPLIT = 256;
/** The links are followed by a bit for each bin, set for those that go right. */
export const SET_SPLIT = 512;
/** Set on every word of a leaf but the last. */
export const MORE_CLASSES = 1 << 30;
/** Votes are whole numbers, so the order in which they are added cannot matter. */
export const FULL_VOTE = 65535;
/** Columns whose histograms one pass over a node fills. */
export const BATCH = 4;
export const MAX_DEPTH = 1000;
