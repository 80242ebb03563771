/** Applies a whole forest: groups of trees, each with its own reduction. */
import { countExtracted, type Reduction, writeView } from '../reduction/view';
import type { Matrix } from './matrix';
import { Voter } from './vote';

export interface TreeGroup {
  reduction: Reduction;
  trees: Int32Array[];
}

export class Forest {
  private readonly groups: { reduction: Reduction; width: number; voter: Voter }[];

  constructor(
    groups: readonly TreeGroup[],
    private readonly classes: number,
  ) {
    this.groups = groups.map(({ reduction, trees }) => {
      const width = reduction.columns.length + countExtracted(reduction);
      return { reduction, width, voter: new Voter(trees, width, classes) };
    });
  }

  /** f64[row][class] */
  votes(matrix: Matrix): Float64Array {
    const { classes } = this;
    const votes = new Float64Array(matrix.rows * classes);
    for (const { reduction, width, voter } of matrix.rows ? this.groups : []) {
      const cells = new Uint8Array(matrix.rows * width);
      writeView(matrix, reduction, cells);
      for (let start = 0; start < matrix.rows; start += voter.block) {
        const size = classes * voter.load(cells, start, matrix.rows);
        voter.voteAll();
        for (let i = 0; i < size; i++) votes[start * classes + i] += voter.votes[i];
      }
    }
    return votes;
  }
}
