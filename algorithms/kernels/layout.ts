// Shared by the kernels and their callers, so this file is both TypeScript and AssemblyScript.

/** Rows in a block. A block holds this many values of its first feature, then of its second, and so on. */
export const BLOCK = 512;
/** Scaled values are linear up to this many standard deviations, and logarithmic beyond. */
export const KNEE = 4;
/** Isolation trees cut on a grid of this many steps to a scaled unit. */
export const GRID = 512;
/** Bits in an isolation leaf's value. */
export const LEAF_BITS = 10;
/** The reference rows are dealt into this many groups. */
export const GROUPS = 5;
/** The values that come before a reference row's own. */
export const REFERENCE_HEAD = 4;
