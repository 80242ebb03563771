/** Builds an ONNX graph, and writes it in the protobuf layout of onnx.proto. The numbers are that file's field numbers. */
import { Writer } from 'protobufjs/minimal';

export const TYPES = { float: 1, int64: 7, string: 8, bool: 9, double: 11 } as const;
type ElementType = keyof typeof TYPES;

export type Tensor =
  | { type: 'double' | 'int64'; values: ArrayLike<number>; shape?: number[] }
  | { type: 'string'; values: string[]; shape?: number[] };

export type Attribute =
  | { int: number }
  | { string: string }
  | { ints: ArrayLike<number> }
  | { floats: ArrayLike<number> }
  | { strings: string[] }
  | { tensor: Tensor };

const ML_DOMAIN = 'ai.onnx.ml';
const ML_OPERATORS = ['LabelEncoder', 'TreeEnsembleRegressor'];

/** A protobuf message, written field by field. */
class Message {
  readonly writer = Writer.create();

  int(field: number, value: number): this {
    this.writer.uint32(field << 3).int64(value);
    return this;
  }

  /** Text, or a message within this one. */
  part(field: number, value: string | Message): this {
    this.writer.uint32((field << 3) | 2).bytes(typeof value === 'string' ? Buffer.from(value) : value.writer.finish());
    return this;
  }

  parts(field: number, values: readonly (string | Message)[]): this {
    for (const value of values) this.part(field, value);
    return this;
  }

  packed(field: number, type: 'int64' | 'float' | 'double', values: ArrayLike<number>): this {
    this.writer.uint32((field << 3) | 2).fork();
    for (let i = 0; i < values.length; i++) this.writer[type](values[i]);
    this.writer.ldelim();
    return this;
  }
}

function tensorMessage(name: string, { type, values, shape = [values.length] }: Tensor): Message {
  const message = new Message().packed(1, 'int64', shape).int(2, TYPES[type]).part(8, name);
  return type === 'string' ? message.parts(6, values) : message.packed(type === 'double' ? 10 : 7, type, values);
}

function attributeMessage([name, value]: [string, Attribute]): Message {
  const message = new Message().part(1, name);
  if ('int' in value) return message.int(3, value.int).int(20, 2);
  if ('string' in value) return message.part(4, value.string).int(20, 3);
  if ('tensor' in value) return message.part(5, tensorMessage('', value.tensor)).int(20, 4);
  if ('floats' in value) return message.packed(7, 'float', value.floats).int(20, 6);
  return 'ints' in value
    ? message.packed(8, 'int64', value.ints).int(20, 7)
    : message.parts(9, value.strings).int(20, 8);
}

/** A tensor with any number of rows, and `columns` values in each if that is given. */
function valueMessage(name: string, type: ElementType, columns?: number): Message {
  const dimensions = [new Message().part(2, 'rows'), ...(columns ? [new Message().int(1, columns)] : [])];
  const tensor = new Message().int(1, TYPES[type]).part(2, new Message().parts(1, dimensions));
  return new Message().part(1, name).part(2, new Message().part(1, tensor));
}

export class Graph {
  private readonly message = new Message().part(2, 'shardwood');
  private names = 0;

  input(name: string, type: ElementType): string {
    this.message.part(11, valueMessage(name, type));
    return name;
  }

  output(name: string, type: ElementType, value: string, columns?: number): void {
    this.message
      .part(1, new Message().part(1, value).part(2, name).part(4, 'Identity'))
      .part(12, valueMessage(name, type, columns));
  }

  constant(tensor: Tensor): string {
    const name = this.nextName();
    this.message.part(5, tensorMessage(name, tensor));
    return name;
  }

  scalar(value: number): string {
    return this.constant({ type: 'double', values: [value], shape: [] });
  }

  /** Adds a node with one output, and returns the name of that. */
  apply(operator: string, inputs: string[], attributes: Record<string, Attribute> = {}): string {
    const name = this.nextName();
    const node = new Message()
      .parts(1, inputs)
      .part(2, name)
      .part(4, operator)
      .parts(5, Object.entries(attributes).map(attributeMessage));
    this.message.part(1, ML_OPERATORS.includes(operator) ? node.part(7, ML_DOMAIN) : node);
    return name;
  }

  cast(value: string, type: ElementType): string {
    return this.apply('Cast', [value], { to: { int: TYPES[type] } });
  }

  /** Columns of one value a row, as a matrix. */
  stack(columns: string[]): string {
    const axis = this.constant({ type: 'int64', values: [1] });
    return this.apply(
      'Concat',
      columns.map((column) => this.apply('Unsqueeze', [column, axis])),
      { axis: { int: 1 } },
    );
  }

  bytes(): Uint8Array {
    const operatorSets = [new Message().part(1, '').int(2, 20), new Message().part(1, ML_DOMAIN).int(2, 3)];
    return new Message().int(1, 9).part(2, 'shardwood').part(7, this.message).parts(8, operatorSets).writer.finish();
  }

  private nextName(): string {
    return `shardwood/${this.names++}`;
  }
}
