// Lets the conformance suite drive the Node client.
import { createInterface } from 'node:readline';
import { setImmediate as turn } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { connect, FirnError } from '../dist/index.js';
import { setClocks } from './clocks.cjs';

setClocks(0, 0, 1, 0);
const keeperFlags = ['--require', fileURLToPath(new URL('clocks.cjs', import.meta.url))];
const times = (count, make) => Promise.all(Array.from({ length: Number(count) }, make));
let client;

// The blocking call wherever it serves, so that both are tested.
async function next() {
  try {
    return client.next();
  } catch {
    return client.nextAsync();
  }
}

const commands = {
  features: () => [],
  clock(...numbers) {
    setClocks(...numbers);
    return [];
  },
  async connect(...words) {
    const { urls, ...options } = Object.fromEntries(words.map((word) => {
      const [, name, value] = /^(\w+)=(.*)$/.exec(word);
      return [name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()), name.endsWith('_ms') ? Number(value) : value];
    }));
    client = await connect(urls, { ...options, keeperFlags });
    return [];
  },
  next: async () => [await next()],
  batch: (count) => client.take(Number(count)),
  threads: (tasks, each) => times(tasks, async () => {
    const ids = [];
    while (ids.length < Number(each)) ids.push(await client.nextAsync());
    return ids.join(',');
  }),
  async race(tasks) {
    let highest = 0n;
    const racing = times(tasks, async () => {
      try {
        for (;; await turn()) highest = client.next();
      } catch (error) {
        if (error.code !== 'closed') throw error;
      }
    });
    await Promise.all([racing.then(() => console.error('racers stopped')), turn().then(() => client.close())]);
    return [highest];
  },
  decode(id) {
    const { time, worker, sequence, fields } = client.decode(id);
    return [time.getTime(), worker, sequence, ...Object.entries(fields).map((field) => field.join('='))];
  },
  sequence: (name, count) => client.sequence(name, Number(count)),
  status() {
    const { ready, worker, problem } = client.status();
    return [ready, worker ?? '-', JSON.stringify(problem?.message ?? '')];
  },
  reopen() {
    client.reopen();
    return [];
  },
  async close() {
    await client?.close();
    return [];
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, ...words] = line.split(' ');
  try {
    console.log(['ok', ...await commands[command](...words)].join(' '));
  } catch (error) {
    if (!(error instanceof FirnError)) throw error;
    console.log('error', error.code, JSON.stringify(error.message));
  }
}
