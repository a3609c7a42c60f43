// Decides what is wrong in a namespace. The thresholds are those of deploy/alerts.yml.
import { DAY_MS, ago, duration, exact, moment, sentence, spelledOut } from './words.js';
/** @import { Alarm, Finding, Pool, Reading, Sequence, Status, Subject, Tone } from './types.js' */

const SEQUENCE_ENDING_MS = 30 * DAY_MS;
const LAYOUT_ENDING_MS = 365 * DAY_MS;
const RISKS_A_REPEAT = ['store_split'];
const STOPS_ISSUING = ['clock_moved_backwards', 'invariant_broken', 'store_changed', 'store_in_doubt'];
const OF_ONE_SEQUENCE = ['store_regressed', 'store_in_doubt'];
/** @type {Tone[]} */
const WORST_FIRST = ['bad', 'warn', 'note', 'good'];

/**
 * @param {{tone: Tone}} one
 * @param {{tone: Tone}} other
 */
export function worstFirst(one, other) {
  return WORST_FIRST.indexOf(one.tone) - WORST_FIRST.indexOf(other.tone);
}

/**
 * How long the pool's fence had yet to last when it was read.
 * @param {?Pool} pool
 */
export function fencedFor(pool) {
  return pool?.fence ? Math.max(Date.parse(pool.fence) - Date.parse(pool.as_of), 0) : 0;
}

/**
 * A sequence's state in a word or two, and a sentence if it needs one.
 * @param {Sequence} sequence
 * @returns {{tone: Tone, state: string, text: string}}
 */
export function judgeSequence({ ready, problem, left, in_hand, time_left_ms, alarms }) {
  const why = problem && sentence(problem.message);
  if (left === '0') {
    const text = 'It has reached its maximum. Unless it restarts, raise that with `firn sequence alter`.';
    return { tone: 'bad', state: 'used up', text: why ?? text };
  }
  if (!ready) return { tone: 'bad', state: 'not issuing', text: why ?? 'This node has no numbers, and can get none.' };
  if (alarms.some(({ name }) => RISKS_A_REPEAT.includes(name))) {
    return { tone: 'bad', state: 'at risk of repeating', text: '' };
  }
  if (why) {
    return { tone: 'warn', state: 'not being refilled', text: `${why} This node has ${exact(in_hand)} in hand.` };
  }
  if (time_left_ms !== null && time_left_ms < SEQUENCE_ENDING_MS) {
    const text = `Its last ${exact(left)} numbers will be gone in ${duration(time_left_ms)}, at the recent rate.`;
    return { tone: 'warn', state: 'running out', text };
  }
  return { tone: 'good', state: 'ready', text: '' };
}

/**
 * @param {Alarm} alarm
 * @param {Status} status
 * @returns {Finding}
 */
function alarmFinding({ name, message, since }, { sequences }) {
  const ofSequence = sequences.some(({ alarms }) => alarms.some((alarm) => alarm.message === message));
  /** @type {Subject[]} */
  const about = ofSequence ? ['sequences'] : [];
  if (!ofSequence || !OF_ONE_SEQUENCE.includes(name)) about.unshift('ids');
  const risky = RISKS_A_REPEAT.includes(name);
  return {
    tone: risky || STOPS_ISSUING.includes(name) ? 'bad' : 'warn',
    about,
    title: spelledOut(name) + (risky ? `: ${about.join(' and ')} may repeat` : ''),
    text: `Raised at ${moment(since)}: ${message}.`,
  };
}

/**
 * The alarm clears within seconds, once the node has put its own record back.
 * @param {Status} status
 * @returns {Generator<Finding>}
 */
function* pastRegression({ counters, alarms }) {
  if (counters.store_regressions === '0' || alarms.some(({ name }) => name === 'store_regressed')) return;
  const text = 'Ids have stayed unique. A sequence that needs an operator says so.';
  yield { tone: 'note', about: [], title: 'The store has forgotten writes since this node started', text };
}

/**
 * @param {Reading} reading
 * @returns {Generator<Finding>}
 */
function* poolFindings({ status: { pool, workers }, poolOverdue }) {
  if (poolOverdue) {
    const text = pool ? `What is shown of it was read ${ago(pool.age_ms)}.` : 'The store has not given it yet.';
    yield { tone: 'warn', about: ['ids'], title: 'The pool cannot be read from the store', text };
  }
  if (!pool) return;
  const size = BigInt(pool.size);
  if (pool.fence && fencedFor(pool) > 0) {
    const text = `No node or client can claim a worker number before ${moment(pool.fence)}. ` +
      'Those that hold one go on.';
    yield { tone: 'warn', about: ['ids'], title: 'The pool is fenced', text };
  } else if (size > workers.length && BigInt(pool.free) * 2n < size) {
    const title = pool.free === '0' ? 'The pool is full' : 'The pool is over half taken';
    const text = `${exact(pool.free)} of ${exact(pool.size)} worker numbers are free for new nodes and clients.`;
    yield { tone: 'warn', about: ['ids'], title, text };
  }
}

/**
 * @param {Reading} reading
 * @returns {Generator<Finding>}
 */
function* allFindings(reading) {
  const { status } = reading;
  if (!status.ready) {
    const text = sentence(status.problem?.message ?? `the node is ${status.state}`);
    yield { tone: 'bad', about: ['ids'], title: 'No ids are being issued', text };
  }
  // The pool has a finding of its own.
  for (const alarm of status.alarms) if (alarm.name !== 'pool_filling') yield alarmFinding(alarm, status);
  yield* pastRegression(status);
  for (const sequence of status.sequences) {
    const { tone, state, text } = judgeSequence(sequence);
    if (text) yield { tone, about: ['sequences'], title: `The sequence ${sequence.name} is ${state}`, text };
  }
  yield* poolFindings(reading);
  const layoutLeft = Date.parse(status.layout.end) - Date.parse(status.time);
  if (layoutLeft < LAYOUT_ENDING_MS) {
    const text = `Its time field is full at ${moment(status.layout.end)}, and ids stop then.`;
    yield { tone: 'warn', about: ['ids'], title: 'The layout is ending', text };
  }
}

/**
 * @param {Reading} reading
 * @returns {Finding[]}
 */
export function findingsOf(reading) {
  return [...allFindings(reading)].map((finding) => ({ ...finding, namespace: reading.status.namespace }));
}
