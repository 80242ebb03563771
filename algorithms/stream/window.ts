/**
 * Each arriving row's distance from the window of rows before it. The window's slots are dealt into eight groups, and
 * the distance is the mean of the L1 distances to the nearest row of each, so one earlier spike cannot hide the next.
 * Distances are whole numbers of steps, and so do not depend on where a run started.
 */
import { BLOCK } from '../kernels/layout';
import { Workspace } from '../kernels/workspace';

interface Kernels {
  slideWindow(
    block: number,
    count: number,
    width: number,
    factor: number,
    tiles: number,
    size: number,
    slot: number,
    point: number,
    out: number,
  ): void;
}

const TILE = 64;
const GROUPS = 8;

export class WindowDistance {
  /** Steps to a scaled unit: as fine as leaves room for rows several times as far out as is usual. */
  readonly unit: number;
  private readonly kernels: Kernels;
  private readonly input: Float32Array;
  private readonly tiles: Int16Array;
  private readonly point: Int16Array;
  private readonly totals: Int32Array;

  constructor(
    private readonly width: number,
    private readonly size: number,
  ) {
    const cells = Math.ceil(size / TILE) * TILE * (width + 2);
    const space = new Workspace<Kernels>(4 * width * BLOCK + 2 * cells);
    this.kernels = space.kernels;
    this.input = space.allocate(Float32Array, width * BLOCK);
    this.tiles = space.allocate(Int16Array, cells).fill(-1);
    this.point = space.allocate(Int16Array, width + 1);
    this.totals = space.allocate(Int32Array, BLOCK);
    this.unit = Math.floor(32_500 / (24 + 4 * width));
  }

  clear(): void {
    this.tiles.fill(-1);
  }

  /** Writes each row's distance, and takes the row in. `first` is the number of the first row. */
  slide(block: Float32Array, count: number, first: number, out: Float64Array): void {
    const { input, width, unit, tiles, size, point, totals } = this;
    input.set(block);
    this.kernels.slideWindow(
      input.byteOffset,
      count,
      width,
      unit,
      tiles.byteOffset,
      size,
      first % size,
      point.byteOffset,
      totals.byteOffset,
    );
    for (let row = 0; row < count; row++) out[row] = totals[row] / (GROUPS * unit);
  }
}
