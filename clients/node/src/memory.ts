import type { Generator } from './generator.js';
import { decode, type Layout } from './layout.js';

/** What a generator can do: the type to ask for where a test may give `inMemory()`. */
export type Ids = Pick<Generator, keyof Generator>;

const TWITTER: Layout = {
  name: 'twitter',
  epoch_ms: 1288834974657,
  tick_ms: 1,
  fields: [
    { name: 'time', bits: 41, shift: 22 }, { name: 'datacenter', bits: 5, shift: 17 },
    { name: 'worker', bits: 5, shift: 12 }, { name: 'sequence', bits: 12, shift: 0 },
  ],
};

/**
 * For tests: ids of the default layout that rise whatever the clock does, and are unique only within
 * this object. Its sequences appear when they are first used.
 */
export function inMemory(): Ids {
  let last = 0n;
  const numbers = new Map<string, number>();
  const next = (): bigint => {
    const lowest = BigInt(Date.now() - TWITTER.epoch_ms) << 22n;
    return (last = lowest > last ? lowest : last + 1n);
  };
  return {
    layout: TWITTER,
    next,
    nextString: () => String(next()),
    nextAsync: async () => next(),
    take: (count) => Array.from({ length: count }, next),
    async sequence(name, count = 1) {
      const used = numbers.get(name) ?? 0;
      numbers.set(name, used + count);
      return Array.from({ length: count }, (_, index) => String(used + index + 1));
    },
    decode: (id) => decode(id, TWITTER),
    status: () => ({ ready: true, problem: undefined, worker: 0n, windowLeftMs: Infinity }),
    reopen: () => undefined,
    close: async () => undefined,
  };
}
