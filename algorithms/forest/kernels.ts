import type { Kernels } from '../kernels/workspace';

/** The forest's exports of kernels/assembly. Pointers are the `byteOffset`s of a workspace's arrays. */
export interface ForestKernels extends Kernels {
  setTable(cells: number, levels: number, isSet: number, classes: number, weights: number, scratch: number): void;
  setRules(pool: number, size: number, group: number, tries: number, leaf: number, depth: number, random: number): void;
  growTree(
    entries: number,
    spare: number,
    count: number,
    seed: number,
    tree: number,
    most: number,
    gains: number,
  ): number;
  voteTree(
    tree: number,
    hasSets: boolean,
    cells: number,
    width: number,
    rows: number,
    count: number,
    classes: number,
    votes: number,
    work: number,
  ): void;
  svmEpoch(
    x: number,
    length: number,
    rows: number,
    count: number,
    signs: number,
    duals: number,
    plane: number,
    ridge: number,
  ): void;
  warm(start: number, bytes: number): number;
}
