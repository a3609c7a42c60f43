// The Node client beside @sapphire/snowflake.
import { createRequire } from 'node:module';

const require = createRequire(new URL('../../clients/node/', import.meta.url));
const { connect } = require('./');
const { Snowflake } = require('@sapphire/snowflake');

const CALLS = 3_000_000;
const ids = await connect(process.argv[3]);
const peer = new Snowflake(Date.UTC(2020, 0));

// A function for each, so that neither call site sees both. The peer repeats ids at this rate, since
// it has only 4,096 for a millisecond and does not wait, so a repeat counts only against firn.
const loops = [
  () => {
    for (let i = 0, last = 0n; i < CALLS; i++) {
      const id = ids.next();
      if (id <= last) throw new Error('an id did not rise');
      last = id;
    }
  },
  () => {
    for (let i = 0; i < CALLS; i++) if (peer.generate() <= 0n) throw new Error('an id is not positive');
  },
];

const rates = [[], []];
for (let round = 0; round < Number(process.argv[2]); round++) {
  loops.forEach((loop, side) => {
    const start = performance.now();
    loop();
    rates[side].push(CALLS / (performance.now() - start) * 1000);
  });
}
console.log(['Node, `next()`', '@sapphire/snowflake', 'ids/s', 'at_least', 1, ...rates].join('\t'));
