import type { NumberArray } from '../arrays';
import compiled from './compiled.json';

/** The anomaly methods' and the encoders' exports of assembly/index.ts. Pointers are the `byteOffset`s of a workspace's arrays. */
export interface Kernels {
  addTerms(block: number, count: number, terms: number, termCount: number, out: number): void;
  findBins(values: number, count: number, tops: number, bins: number, out: number): void;
  lookUp(values: number, count: number, mask: number, table: number, size: number, out: number): void;
  centreColumn(values: number, count: number): number;
  products(a: number, aRows: number, b: number, bRows: number, length: number, out: number): void;
  invert(matrix: number, size: number, stride: number): void;
  pairDistances(points: number, rows: number, length: number, width: number, out: number): void;
  radiusOf(distances: number, length: number, count: number): number;
  meanWithin(distances: number, length: number, radius: number, values: number): number;
  scaleColumn(input: number, out: number, count: number, centre: number, factor: number): void;
  markCuts(column: number, count: number, low: number, high: number, ranks: number, masks: number, cuts: number): void;
  sumTrees(program: number, trees: number, nodes: number, planes: number, bits: number, out: number): void;
  quantize(points: number, count: number, width: number, factor: number, out: number): void;
  nearestByGroup(points: number, count: number, width: number, references: number, starts: number, out: number): void;
  fillMissing(points: number, count: number, width: number, centre: number, precision: number, work: number): void;
  residuals(work: number, count: number, width: number, precision: number, out: number): void;
}

interface ArrayType<T> {
  new (buffer: ArrayBuffer, offset: number, length: number): T;
  BYTES_PER_ELEMENT: number;
}

// Node's type declarations leave WebAssembly out.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (size: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: unknown };
};

const PAGE = 65536;
const ALIGNMENT = 64;
let kernelModule: object | undefined;

/** An instance of the SIMD kernels, with a fixed memory to allocate their arrays from. */
export class Workspace<K = Kernels> {
  readonly kernels: K;
  private readonly buffer: ArrayBuffer;
  private used = 0;

  /** `bytes` is the total to be allocated. A page is added for alignment and for small arrays. */
  constructor(bytes: number) {
    kernelModule ??= new WebAssembly.Module(Buffer.from(compiled.base64, 'base64'));
    const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE) + 1 });
    this.kernels = new WebAssembly.Instance(kernelModule, { env: { memory } }).exports as K;
    this.buffer = memory.buffer;
  }

  allocate<T extends NumberArray>(Type: ArrayType<T>, length: number): T {
    const array = new Type(this.buffer, this.used, length);
    this.used += Math.ceil(array.byteLength / ALIGNMENT) * ALIGNMENT;
    return array;
  }

  /** Copies `values` in, and returns their address. */
  store<T extends NumberArray>(Type: ArrayType<T>, values: ArrayLike<number>): number {
    const array = this.allocate(Type, values.length);
    array.set(values);
    return array.byteOffset;
  }
}
