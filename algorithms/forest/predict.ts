/** Applies a whole forest: groups of trees, each with its own reduction. */
import { type Reduction, shapeOf, Viewer } from '../reduction/view';
import type { Bins } from './bins';
import type { Matrix } from './matrix';
import { Voter } from './vote';

export interface TreeGroup {
  reduction: Reduction;
  trees: Int32Array[];
}

export class Forest {
  private readonly groups: { viewer: Viewer; voter: Voter }[];

  constructor(
    groups: readonly TreeGroup[],
    bins: Bins,
    private readonly classes: number,
  ) {
    this.groups = groups.map(({ reduction, trees }) => {
      const viewer = new Viewer(reduction);
      return { viewer, voter: new Voter(trees, shapeOf(bins, reduction).isSet, classes) };
    });
  }

  /** f64[row][class] */
  votes(matrix: Matrix): Float64Array {
    const { classes } = this;
    const votes = new Float64Array(matrix.rows * classes);
    for (const { viewer, voter } of matrix.rows ? this.groups : []) {
      const cells = new Uint8Array(matrix.rows * viewer.width);
      viewer.write(matrix, cells);
      for (let start = 0; start < matrix.rows; start += voter.block) {
        const size = classes * voter.load(cells, start, matrix.rows);
        voter.voteAll();
        if (this.groups.length === 1) votes.set(voter.votes.subarray(0, size), start * classes);
        else for (let i = 0; i < size; i++) votes[start * classes + i] += voter.votes[i];
      }
    }
    return votes;
  }
}
