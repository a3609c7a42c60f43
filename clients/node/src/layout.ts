import { FirnError } from './errors.js';

export interface Field {
  name: string;
  bits: number;
  shift: number;
}

/** How an id's bits are divided. The servers give it. */
export interface Layout {
  name: string;
  epoch_ms: number;
  tick_ms: number;
  /** From high to low. The first is the time. */
  fields: [Field, ...Field[]];
}

export interface Decoded {
  time: Date;
  /** All fields but the time and the sequence, together. */
  worker: bigint;
  sequence: bigint;
  /** Every field but the time. */
  fields: Record<string, bigint>;
}

/** Takes an id apart. A `number` is refused, since it may have been rounded already. */
export function decode(id: bigint | string, layout: Layout): Decoded {
  const [time, ...rest] = layout.fields;
  const exact = typeof id === 'bigint' || (typeof id === 'string' && /^(0|[1-9]\d{0,19})$/.test(id));
  if (!exact || BigInt(id) >> BigInt(time.shift + time.bits) !== 0n) {
    throw new FirnError('invalid_argument', 'an id is a bigint or a decimal string that fits its layout');
  }
  const valueOf = (field: Field): bigint => BigInt.asUintN(field.bits, BigInt(id) >> BigInt(field.shift));
  const fields = Object.fromEntries(rest.map((field) => [field.name, valueOf(field)]));
  const worker = rest.filter((field) => field.name !== 'sequence')
    .reduce((bits, field) => (bits << BigInt(field.bits)) | valueOf(field), 0n);
  const ms = layout.epoch_ms + Number(valueOf(time)) * layout.tick_ms;
  return { time: new Date(ms), worker, sequence: fields.sequence ?? 0n, fields };
}

/** What issuing needs of a layout. Two layouts give the same ids if theirs are equal. */
export interface Geometry {
  epochMs: number;
  tickMs: number;
  ticks: number;
  timeShift: bigint;
  sequenceShift: bigint;
  sequenceBits: bigint;
  workerMask: bigint;
}

/** Throws if the layout is malformed. */
export function geometryOf(layout: Layout): Geometry {
  const [time] = layout.fields;
  const sequence = layout.fields.find((field) => field.name === 'sequence');
  if (!sequence || !Number.isInteger(layout.epoch_ms) || !(layout.tick_ms > 0)) {
    throw new TypeError('it has no layout');
  }
  return {
    epochMs: layout.epoch_ms,
    tickMs: layout.tick_ms,
    ticks: 2 ** Math.min(time.bits, 63 - time.shift),
    timeShift: BigInt(time.shift),
    sequenceShift: BigInt(sequence.shift),
    sequenceBits: BigInt(sequence.bits),
    workerMask: BigInt.asUintN(time.shift, ~(BigInt.asUintN(sequence.bits, -1n) << BigInt(sequence.shift))),
  };
}
