// Asks the node once a second, and draws the namespace that the address names.
import { byId, show } from '../shared/dom.js';
import { Decoder } from './decoder.js';
import { showFigures, showSequences } from './figures.js';
import { showHolders } from './holders.js';
import { PoolGrid } from './pool_grid.js';
import { RateChart } from './rate_chart.js';
import { readNamespaces } from './readings.js';
import { RequestFailure } from './server.js';
import { SignIn } from './sign_in.js';
import { showHeadline, showNamespaces, showVerdict } from './verdict.js';
import { ago, duration, sentence } from './words.js';
/** @import { Reading } from './types.js' */

const POLL_MS = 1000;

const chart = new RateChart();
const poolGrid = new PoolGrid();
const decoder = new Decoder();
const signIn = new SignIn(poll);

/** @type {Map<string, Reading>} */
let readings = new Map();
/** Counts the polls, so that one made with an earlier token is dropped. */
let polls = 0;
let timer = 0;

/** @returns {Reading | undefined} */
function inView() {
  return readings.get(location.hash.slice('#/'.length)) ?? readings.values().next().value;
}

/** Draws what changes with the time alone, and so goes on while the node is silent. */
function showAges() {
  const reading = inView();
  if (!reading) return;
  const elapsed = performance.now() - reading.at;
  show('status-age', `read from the node ${ago(elapsed)}`);
  showSequences(reading.status, elapsed);
  showHolders(reading.status, elapsed);
}

/** @param {boolean} current False when the node no longer answers. */
function showReadings(current) {
  const reading = inView();
  byId('dashboard').hidden = !reading;
  byId('dashboard').classList.toggle('stale', !current);
  if (!reading) return show('node');
  const { status } = reading;
  show('node', `${status.host} · version ${status.version} · up ${duration(status.uptime_ms)}`);
  show('namespace', status.namespace);
  showNamespaces([...readings.values()], reading, current);
  showFigures(status);
  showAges();
  chart.update(status);
  poolGrid.update(status);
  decoder.update(status);
}

/** @param {unknown} error */
function showFailure(error) {
  const known = error instanceof RequestFailure;
  if (known && error.status === 401) {
    readings = new Map();
    showHeadline('note', 'This node needs a token', []);
    signIn.insist();
  } else {
    const why = known ? sentence(error.message) : 'The page cannot read its answer. Load the page again.';
    const text = `${why} Any figures below are old, and the page keeps trying.`;
    showHeadline('bad', 'Unreachable', [{ tone: 'bad', about: [], title: 'No status from the node', text }]);
    if (!known) reportError(error);
  }
  showReadings(false);
}

async function poll() {
  clearTimeout(timer);
  const own = ++polls;
  try {
    const fresh = await readNamespaces(readings, inView()?.status.namespace);
    if (own !== polls) return;
    readings = fresh;
    showVerdict([...readings.values()]);
    showReadings(true);
  } catch (error) {
    if (own === polls) showFailure(error);
  } finally {
    if (own === polls) timer = setTimeout(poll, POLL_MS);
  }
}

addEventListener('hashchange', () => showReadings(!byId('dashboard').classList.contains('stale')));
setInterval(showAges, POLL_MS);
poll();
