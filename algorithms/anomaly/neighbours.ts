/**
 * Distance to reference rows drawn from the skeleton. The references are dealt into groups, and a row's distance is
 * the mean of its L1 distances to the nearest of each group: a k-nearest-neighbour distance that needs no sorting.
 *
 * The plain distance leaves out the most remote references, so that a cluster of anomalies cannot vouch for itself.
 * The relative distance divides by the spacing around each reference, and so finds rows just outside a dense cluster. It
 * leaves out references that are remote compared with their neighbours (the local outlier factor, Breunig et al., 2000).
 */
import { orderOf, range, sum } from '../arrays';
import { BLOCK, GROUPS, REFERENCE_HEAD as HEAD } from '../kernels/layout';
import { Workspace } from '../kernels/workspace';
import type { Points } from '../points';
import { reachesOf } from './reach';

export interface Neighbours {
  width: number;
  /** The references, group by group, in the layout described at the `nearestByGroup` kernel. */
  references: Int16Array;
  starts: Uint32Array;
}

export const REFERENCES = 400;
const PLAIN_SHARE = 0.7;
const RELATIVE_SHARE = 0.92;
/** A cluster must hold a good part of this share of the references to count as ordinary. */
const NEIGHBOURHOOD = 0.17;
/** The spacing of rows around a reference is measured over this share of the references. */
const LOCALITY = 0.1;
const FAR = 32767;
const ANY_DISTANCE = 0x3fffffff;

/** Integer steps to a scaled unit: as fine as leaves room for distances several times the usual one. */
function stepsPerUnit(width: number): number {
  return Math.floor(FAR / (24 + 4 * width));
}

/** The rows in integer steps, one after another. */
function quantize({ rows, width, values }: Points, unit: number): Int32Array {
  const steps = new Int32Array(rows * width);
  for (let f = 0; f < width; f++)
    for (let row = 0; row < rows; row++) steps[row * width + f] = Math.round(values[f * rows + row] * unit);
  return steps;
}

/** The L1 distance between two runs of integers, or anything from `enough` up if it is that far. */
function distanceWithin(a: Int32Array, atA: number, b: Int32Array, atB: number, width: number, enough: number): number {
  let distance = 0;
  for (let f = 0; f < width && distance < enough; f++) {
    const gap = a[atA + f] - b[atB + f];
    distance += (gap ^ (gap >> 31)) - (gap >> 31);
  }
  return distance;
}

function lowest(values: Float64Array, share: number): Set<number> {
  return new Set(orderOf(values).subarray(0, Math.ceil(share * values.length)));
}

/** `points` are at least two rows, drawn at random by weight, with no missing value. */
export function fitNeighbours(points: Points): Neighbours {
  const { width } = points;
  const unit = stepsPerUnit(width);
  const steps = quantize(points, unit);
  const [{ own: reach, nearby }, { nearby: spacing }] = reachesOf(points, [NEIGHBOURHOOD, LOCALITY]);
  const plain = lowest(reach, PLAIN_SHARE);
  const relative = lowest(
    reach.map((own, row) => own / nearby[row]),
    RELATIVE_SHARE,
  );
  const shortest = Math.min(...spacing);
  const origin = new Int32Array(width);
  const fits = (row: number): boolean => distanceWithin(steps, row * width, origin, 0, width, ANY_DISTANCE) <= FAR;
  // Dealing in order of reach gives every group its part of each cluster.
  const kept = orderOf(reach).filter((row) => (plain.has(row) || relative.has(row)) && fits(row));
  const groups = [...range(GROUPS)].map((group) => [...kept.filter((_, i) => i % GROUPS === group)]);
  const references = new Int16Array(kept.length * (HEAD + width));
  groups.flat().forEach((row, i) => {
    const own = steps.subarray(row * width, (row + 1) * width);
    references.set(
      [plain.has(row) ? 0 : FAR, relative.has(row) ? 0 : FAR, Math.ceil(FAR * (shortest / spacing[row])), sum(own)],
      i * (HEAD + width),
    );
    references.set(own, i * (HEAD + width) + HEAD);
  });
  const sizes = groups.map((group) => group.length);
  return { width, references, starts: Uint32Array.from(range(GROUPS + 1), (group) => sum(sizes.slice(0, group))) };
}

export class NeighbourScorer {
  private readonly kernels: Workspace['kernels'];
  private readonly input: Float32Array;
  private readonly points: Int16Array;
  private readonly least: Int16Array;
  private readonly references: number;
  private readonly wideReferences: Int32Array;
  private readonly starts: number;
  private readonly unit: number;
  /** The groups that have a reference for plain distances, and for relative ones. Only a tiny table lacks some. */
  private readonly groups: number[][];

  constructor(private readonly neighbours: Neighbours) {
    const { width, references, starts } = neighbours;
    const space = new Workspace(6 * width * BLOCK + references.byteLength);
    this.kernels = space.kernels;
    this.input = space.allocate(Float32Array, width * BLOCK);
    this.points = space.allocate(Int16Array, (width + 2) * BLOCK);
    this.least = space.allocate(Int16Array, GROUPS * 2 * BLOCK);
    this.references = space.store(Int16Array, references);
    this.wideReferences = new Int32Array(references);
    this.starts = space.store(Uint32Array, starts);
    this.unit = stepsPerUnit(width);
    this.groups = [0, 1].map((kind) =>
      [...range(GROUPS)].filter((group) =>
        range(starts[group + 1] - starts[group]).some(
          (i) => references[(starts[group] + i) * (HEAD + width) + kind] === 0,
        ),
      ),
    );
  }

  /** Writes each row's plain and relative distance. The block has no missing value. */
  score(block: Float32Array, count: number, plain: Float64Array, relative: Float64Array): void {
    const { kernels, input, points } = this;
    input.set(block);
    kernels.quantize(input.byteOffset, count, this.neighbours.width, this.unit, points.byteOffset);
    kernels.nearestByGroup(
      points.byteOffset,
      count,
      this.neighbours.width,
      this.references,
      this.starts,
      this.least.byteOffset,
    );
    this.average(0, count, plain);
    this.average(1, count, relative);
  }

  /** The mean of the references nearest to a row of the block last scored, one from each group. */
  nearest(row: number): Float64Array {
    const { width, starts } = this.neighbours;
    const references = this.wideReferences;
    const point = new Int32Array(width);
    for (let f = 0; f < width; f++) point[f] = Math.round(this.input[f * BLOCK + row] * this.unit);
    const mean = new Float64Array(width);
    const size = HEAD + width;
    for (const group of this.groups[1]) {
      let best = starts[group] * size;
      let least = ANY_DISTANCE;
      for (let at = best; at < starts[group + 1] * size; at += size) {
        const distance = distanceWithin(point, 0, references, at + HEAD, width, least);
        if (distance === 0 || distance >= least || references[at + 1] === FAR) continue;
        least = distance;
        best = at;
      }
      for (let f = 0; f < width; f++) mean[f] += references[best + HEAD + f] / (this.unit * this.groups[1].length);
    }
    return mean;
  }

  /** One zero is left out, so that a row that is itself a reference scores like any other. */
  private average(kind: number, count: number, out: Float64Array): void {
    const { least, unit } = this;
    const groups = this.groups[kind];
    for (let row = 0; row < count; row++) {
      let total = 0;
      let zero = 0;
      for (let i = 0; i < groups.length; i++) {
        const distance = least[(2 * groups[i] + kind) * BLOCK + row];
        total += distance;
        if (distance === 0) zero = 1;
      }
      out[row] = (2 * total) / (unit * Math.max(1, groups.length - zero));
      if (total < FAR * groups.length) continue;
      // Past what 16 bits hold, the distance from the centre keeps rows in order.
      for (let f = 0; f < this.neighbours.width; f++) out[row] += Math.abs(this.input[f * BLOCK + row]);
    }
  }
}
