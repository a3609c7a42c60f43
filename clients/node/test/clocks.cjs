// Replaces the clocks of each thread that loads it, by the driver's command `clock`.
const { getEnvironmentData, setEnvironmentData } = require('node:worker_threads');

// Two sets of the command's numbers take turns, so that another thread sees all of a change or none.
const memory = getEnvironmentData('clocks') ?? new BigInt64Array(new SharedArrayBuffer(9 * 8));
setEnvironmentData('clocks', memory);
const [WALL, STEADY, RATE, STALL] = [0, 1, 2, 3];
const present = () => memory.subarray(Number(Atomics.load(memory, 8)));

exports.setClocks = (...numbers) => {
  const other = 4n - memory[8];
  memory.set(numbers.map(BigInt), Number(other));
  Atomics.store(memory, 8, other);
};

const [realWall, realSteady] = [Date.now, process.hrtime.bigint];
Date.now = () => {
  const set = present();
  Atomics.add(set, STEADY, set[STALL]);
  return realWall() * Number(set[RATE]) + Number(Atomics.add(set, WALL, set[STALL]));
};
process.hrtime.bigint = () => realSteady() + present()[STEADY] * 1_000_000n;
