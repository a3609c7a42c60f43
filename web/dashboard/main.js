import { byId, element, show } from '../shared/dom.js';

// docs/http.md describes the status. Its text is only ever put in the page as text.

/**
 * @typedef {{name: string, bits: number, shift: number}} Field
 * @typedef {{name: string, fields: Field[], tick_ms: number, epoch_ms: number, end: string}} Layout
 * @typedef {{number: string, state: string, host: string, pid: number, ceiling: ?string}} Holder
 * @typedef {{numbers: string, size: string, free: string, holders: Holder[]}} Pool
 * @typedef {{name: string, in_hand: string, left: ?string, per_second: number,
 *            time_left_ms: ?number}} Sequence
 * @typedef {{ready: boolean, state: string, problem: ?{code: string, message: string},
 *            version: string, host: string, namespace: string, store: string, time: string,
 *            uptime_ms: number, layout: Layout, workers: string[], window_left_ms: number,
 *            reserve_ms: number, time_left_ms: number, clock_skew_ms: ?number,
 *            alarms: {name: string, message: string, since: string}[],
 *            counters: Record<string, string>, served: Record<string, string>, pool: ?Pool,
 *            sequences: Sequence[]}} NodeStatus
 * @typedef {{tone: string, title: string, text: string}} Notice
 */

const POLL_MS = 1000;
const TIMEOUT_MS = 5000;
const DAY_MS = 86_400_000;
const YEAR_MS = 365.25 * DAY_MS;

// ---- Elements and words

/**
 * @param {string} className
 * @param {string[]} cells
 */
function tableRow(className, cells) {
  return element('tr', className, ...cells.map((cell) => element('td', '', cell)));
}

/** @param {string | bigint} count */
function exact(count) {
  return BigInt(count).toLocaleString('en-US');
}

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** @param {string} count */
function rough(count) {
  if (count.length < 8) return exact(count);
  return count.length > 15 ? Number(count).toExponential(1).replace('+', '') : compact.format(Number(count));
}

/** @param {number} ms */
function duration(ms) {
  if (ms >= 1000 * YEAR_MS) return 'over 1,000 years';
  if (ms >= 2 * YEAR_MS) return `${Math.floor(ms / YEAR_MS)} years`;
  if (ms >= 2 * DAY_MS) return `${Math.floor(ms / DAY_MS)} days`;
  const seconds = Math.floor(ms / 1000);
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  if (seconds >= 60) return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ''}`;
  return ms >= 1000 ? `${Math.floor(ms / 100) / 10} s` : `${Math.max(ms, 0)} ms`;
}

/** @param {string} name */
function words(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
}

// ---- Readiness and the headline figures

/**
 * @param {string} label
 * @param {string} tone
 * @param {Notice[]} notices
 */
function showState(label, tone, notices) {
  show('state', label);
  byId('state').className = tone;
  document.title = `${label} · firn`;
  show('notices', ...notices.map((notice) =>
    element('li', notice.tone, element('strong', '', notice.title), notice.text)));
}

/** @param {NodeStatus} status */
function showHealth(status) {
  const notices = status.alarms.map(({ name, message, since }) =>
    ({ tone: 'warn', title: words(name), text: `${message} (since ${since})` }));
  if (status.problem) {
    notices.unshift({ tone: 'bad', title: words(status.problem.code), text: status.problem.message });
  }
  const alarms = status.alarms.length;
  if (!status.ready) showState(`Not ready: ${status.state}`, 'bad', notices);
  else if (alarms > 0) showState(`Ready, ${alarms} alarm${alarms > 1 ? 's' : ''}`, 'warn', notices);
  else showState('Ready', 'good', notices);
}

/** @param {NodeStatus} status */
function showBudget(status) {
  const share = status.reserve_ms > 0 ? Math.min(status.window_left_ms / status.reserve_ms, 1) : 0;
  show('budget', duration(status.window_left_ms));
  byId('budget-fill').style.width = `${share * 100}%`;
  const meter = byId('budget-meter');
  meter.className = share > 0.5 ? 'good' : share > 0.2 ? 'warn' : 'bad';
  meter.setAttribute('aria-valuenow', String(Math.round(share * 100)));
  meter.setAttribute('aria-valuetext', `${duration(status.window_left_ms)} of ${duration(status.reserve_ms)}`);
}

/** @param {NodeStatus} status */
function showFigures(status) {
  show('node', [status.host, `namespace ${status.namespace}`, status.store,
    `version ${status.version}`, `up ${duration(status.uptime_ms)}`].join(' · '));
  show('served', `${exact(status.served.ids)} since the start`);

  const skew = status.clock_skew_ms;
  show('skew', skew === null ? '–' : duration(Math.abs(skew)));
  show('skew-note', skew === null ? 'no store clock to compare with'
    : `${skew < 0 ? 'behind' : 'ahead of'} the store's clock`);

  show('lifetime', duration(status.time_left_ms));
  show('layout', `${status.layout.name || 'custom'}, until ${status.layout.end.split('T')[0]}`);
  show('counters', ...Object.entries(status.counters).map(([name, count]) =>
    element('div', '', element('dt', 'soft', words(name)), element('dd', '', rough(count)))));
}

/** @param {Sequence[]} sequences */
function showSequences(sequences) {
  byId('sequences-table').hidden = sequences.length === 0;
  byId('no-sequences').hidden = sequences.length > 0;
  show('sequence-rows', ...sequences.map(({ name, per_second, in_hand, left, time_left_ms }) => {
    const forecast = left === '0' ? 0 : time_left_ms ?? Infinity;
    const tone = forecast < 7 * DAY_MS ? 'bad' : forecast < 90 * DAY_MS ? 'warn' : '';
    const when = left === '0' ? 'used up' : forecast === Infinity ? '–' : duration(forecast);
    return tableRow(tone, [name, when, left ? rough(left) : '–', `${compact.format(per_second)}/s`, rough(in_hand)]);
  }));
}

// ---- The rate over time

class RateChart {
  static SERIES = { ids: 'ids', sequence_numbers: 'sequence numbers', uuids: 'UUIDs' };
  static SHORTEST_MS = 30_000;
  static LONGEST_MS = 300_000;

  /** @type {?NodeStatus} */
  #last = null;
  /** @type {{uptime: number, rates: Record<string, number>}[]} */
  #points = [];

  /** @param {NodeStatus} status */
  update(status) {
    const last = this.#last;
    this.#last = status;
    const elapsed = last ? status.uptime_ms - last.uptime_ms : 0;
    if (last && !RateChart.#continues(last, status)) {
      this.#points = [];
    } else if (last && elapsed > 0) {
      const rates = Object.fromEntries(Object.keys(RateChart.SERIES).map((name) =>
        [name, Number(BigInt(status.served[name]) - BigInt(last.served[name])) * 1000 / elapsed]));
      this.#points = this.#points.filter(({ uptime }) => status.uptime_ms - uptime <= RateChart.LONGEST_MS);
      this.#points.push({ uptime: status.uptime_ms, rates });
    }
    this.#draw(status.uptime_ms);
  }

  /**
   * False after a restart, or when a load balancer has picked another node.
   * @param {NodeStatus} last
   * @param {NodeStatus} status
   */
  static #continues(last, status) {
    return status.host === last.host && status.uptime_ms >= last.uptime_ms &&
      Object.keys(RateChart.SERIES).every((name) => BigInt(status.served[name]) >= BigInt(last.served[name]));
  }

  /** @param {number} now */
  #draw(now) {
    const points = this.#points;
    const latest = points.at(-1)?.rates;
    const peak = Math.max(0, ...points.flatMap(({ rates }) => Object.values(rates)));
    const decade = 10 ** Math.floor(Math.log10(Math.max(peak, 1)));
    const top = decade * ([2, 4, 6, 8].find((step) => step * decade >= peak) ?? 10);
    const span = Math.max(now - (points[0]?.uptime ?? now), RateChart.SHORTEST_MS);

    for (const name of Object.keys(RateChart.SERIES)) {
      const idle = name !== 'ids' && points.every(({ rates }) => rates[name] === 0);
      const spots = idle ? [] : points.map(({ uptime, rates }) =>
        [1000 - (now - uptime) / span * 1000, 100 - rates[name] / top * 100]);
      const curve = spots.length > 0 ? `M${spots.join('L')}` : '';
      byId(`${name}-curve`).setAttribute('d', curve);
      byId(`${name}-area`).setAttribute('d', curve && `${curve}V100H${spots[0][0]}Z`);
    }
    show('rate', latest ? exact(BigInt(Math.round(latest.ids))) : '–');
    show('rate-legend', ...Object.entries(RateChart.SERIES).map(([name, label]) =>
      element('li', name, latest ? `${compact.format(latest[name])} ${label}/s` : label)));
    show('rate-scale', ...[top, top / 2, 0].map((rate) => element('span', '', compact.format(rate))));
    show('rate-start', `${duration(Math.round(span / 1000) * 1000)} ago`);
    byId('rate-chart').setAttribute('aria-label',
      `Rates over the last ${duration(span)}; the highest is ${compact.format(peak)} a second`);
  }
}

// ---- The worker pool

class PoolGrid {
  /** A larger pool puts several numbers in each cell. */
  static MOST_CELLS = 1024n;
  static MOST_ROWS = 200;

  #grid = byId('pool');
  /** @type {{first: bigint, last: bigint, holders: Holder[]}[]} */
  #cells = [];
  #numbers = '';
  #selected = 0;
  #columns = 1;

  constructor() {
    this.#grid.addEventListener('keydown', (event) => this.#press(event));
    for (const type of ['click', 'mouseover']) {
      this.#grid.addEventListener(type, ({ target }) => {
        const index = [...this.#grid.children].findIndex((cell) => cell === target);
        if (index >= 0) this.#select(index);
      });
    }
    new ResizeObserver(() => this.#fit()).observe(this.#grid);
  }

  /** @param {NodeStatus} status */
  update(status) {
    const { pool } = status;
    this.#grid.hidden = !pool?.numbers;
    show('pool-summary', pool ? `${exact(pool.free)} of ${exact(pool.size)} free` : 'not read from the store yet');
    this.#showHolders(status);
    if (!pool?.numbers) {
      show('pool-detail');
      return;
    }

    const rebuilt = pool.numbers !== this.#numbers;
    if (rebuilt) this.#build(pool);
    for (const cell of this.#cells) cell.holders = [];
    for (const holder of pool.holders) this.#cells[this.#indexOf(holder.number)]?.holders.push(holder);
    const mine = status.workers.map((number) => this.#indexOf(number));
    this.#cells.forEach(({ holders }, index) => {
      const held = holders.some(({ state }) => state === 'permanent') ? 'permanent' : 'held';
      const drawn = this.#grid.children[index];
      drawn.className = mine.includes(index) ? 'mine' : holders.length > 0 ? held : 'free';
      drawn.setAttribute('aria-label', this.#describe(index));
    });
    this.#select(rebuilt ? mine[0] ?? 0 : this.#selected);
  }

  /** @param {Pool} pool */
  #build(pool) {
    const width = (BigInt(pool.size) + PoolGrid.MOST_CELLS - 1n) / PoolGrid.MOST_CELLS || 1n;
    this.#numbers = pool.numbers;
    this.#cells = [];
    for (const range of pool.numbers.split(',')) {
      const [from, to = from] = range.split('-').map(BigInt);
      for (let first = from; first <= to; first += width) {
        this.#cells.push({ first, last: first + width > to ? to : first + width - 1n, holders: [] });
      }
    }
    this.#grid.replaceChildren(...this.#cells.map((_, index) => {
      const cell = element('div', '');
      cell.id = `worker-cell-${index}`;
      cell.setAttribute('role', 'option');
      return cell;
    }));
    this.#fit();
  }

  #fit() {
    const count = this.#cells.length;
    this.#columns = count <= 64 ? 16 : count <= 256 || this.#grid.clientWidth < 480 ? 32 : 64;
    this.#grid.style.setProperty('--columns', String(this.#columns));
  }

  /** @param {string} number */
  #indexOf(number) {
    const wanted = BigInt(number);
    return this.#cells.findIndex(({ first, last }) => first <= wanted && wanted <= last);
  }

  /** @param {number} index */
  #describe(index) {
    const { first, last, holders } = this.#cells[index];
    const name = first === last ? `Worker ${first}` : `Workers ${first} to ${last}`;
    if (holders.length === 0) return `${name}: free`;
    if (holders.length > 1) return `${name}: ${holders.length} held`;
    const [{ host, pid, state }] = holders;
    return `${name}: held ${state === 'permanent' ? 'for good ' : ''}by ${host}, process ${pid}`;
  }

  /** @param {number} index */
  #select(index) {
    this.#grid.children[this.#selected]?.removeAttribute('aria-selected');
    this.#selected = Math.max(0, Math.min(index, this.#cells.length - 1));
    const cell = this.#grid.children[this.#selected];
    cell.setAttribute('aria-selected', 'true');
    this.#grid.setAttribute('aria-activedescendant', cell.id);
    show('pool-detail', this.#describe(this.#selected));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const count = this.#cells.length;
    /** @type {Record<string, number | undefined>} */
    const moves = {
      ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.#columns, ArrowDown: this.#columns, Home: -count, End: count,
    };
    const move = moves[event.key];
    if (move === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#select(this.#selected + move);
  }

  /** @param {NodeStatus} status */
  #showHolders(status) {
    const holders = status.pool?.holders ?? [];
    const listed = holders.slice(0, PoolGrid.MOST_ROWS);
    show('holder-rows', ...listed.map(({ number, host, pid, ceiling }) =>
      tableRow(status.workers.includes(number) ? 'mine' : '', [number, host, String(pid),
        ceiling === null ? 'never' : duration(Date.parse(ceiling) - Date.parse(status.time))])));
    const more = holders.length - listed.length;
    show('holders-note', more > 0 ? `And ${more} more; firn workers lists them all.` : '');
  }
}

// ---- The decoder

class Decoder {
  static TONES = ['--violet', '--green', '--teal', '--red'];
  /** The last millisecond that a Date can hold. */
  static LAST_DATE = 8_640_000_000_000_000n;

  #input = /** @type {HTMLInputElement} */ (byId('id'));
  /** @type {?Layout} */
  #layout = null;

  constructor() {
    this.#input.addEventListener('input', () => this.#draw());
  }

  /** @param {Layout} layout */
  update(layout) {
    if (JSON.stringify(layout) === JSON.stringify(this.#layout)) return;
    this.#layout = layout;
    this.#draw();
  }

  /**
   * An id never passes through a Number, which would round it. A string says what is wrong.
   * @param {string} typed
   * @param {number} width
   * @returns {bigint | string}
   */
  static #parse(typed, width) {
    const text = typed.trim().replace(/^["']|["']?,?$/g, '');
    if (/^\d([.,]\d+)?e\+?\d+$/i.test(text)) return 'This value has been rounded, as by a spreadsheet. Copy the id as text.';
    if (!/^(\d+|\d{1,3}([,_ ]\d{3})+|0x[\da-f]+)$/i.test(text)) return 'An id is decimal digits, or hex digits after 0x.';
    const id = BigInt(text.replace(/[,_ ]/g, ''));
    return id >> BigInt(width) === 0n ? id : `This number has more than the layout's ${width} bits.`;
  }

  #draw() {
    const layout = this.#layout;
    if (!layout) return;
    const [time] = layout.fields;
    const empty = this.#input.value.trim() === '';
    const id = empty ? '' : Decoder.#parse(this.#input.value, time.shift + time.bits);
    const known = typeof id === 'bigint';
    this.#input.setAttribute('aria-invalid', String(!known && !empty));
    byId('decoded').className = known ? '' : 'fault';

    /** @param {Field} field */
    const valueOf = (field) => known ? BigInt.asUintN(field.bits, id >> BigInt(field.shift)) : 0n;
    const ms = BigInt(layout.epoch_ms) + valueOf(time) * BigInt(layout.tick_ms);
    const made = ms <= Decoder.LAST_DATE ? new Date(Number(ms)).toISOString() : `${ms} ms after 1970`;
    show('decoded', known ? `${id} was made at ${made}` : id);
    show('bits', ...layout.fields.map((field, index) =>
      Decoder.#drawField(field, index, valueOf(field), known)));
  }

  /**
   * @param {Field} field
   * @param {number} index
   * @param {bigint} value
   * @param {boolean} known
   */
  static #drawField(field, index, value, known) {
    const digits = element('dd', 'digits', ...[...value.toString(2).padStart(field.bits, '0')].map((bit) =>
      element('span', bit === '1' ? 'set' : '', known ? bit : '·')));
    digits.setAttribute('aria-hidden', 'true');
    const drawn = element('div', '', element('dt', '', field.name), digits,
      known ? element('dd', 'value', String(value)) : element('dd', 'soft', `${field.bits} bits`));
    const tone = index === 0 ? '--blue'
      : field.name === 'sequence' ? '--amber' : Decoder.TONES[(index - 1) % Decoder.TONES.length];
    drawn.style.setProperty('--tone', `var(${tone})`);
    return drawn;
  }
}

// ---- Polling

const chart = new RateChart();
const poolGrid = new PoolGrid();
const decoder = new Decoder();
const tokenInput = /** @type {HTMLInputElement} */ (byId('token'));

/**
 * Where the browser forbids storage, the token lasts until the page is loaded again.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

let token = withStorage((storage) => storage.getItem('firn-token')) ?? '';

/** @param {string} value */
function setToken(value) {
  token = value;
  withStorage((storage) => storage.setItem('firn-token', value));
}

function askForToken() {
  show('token-fault', token ? 'The server refused that token.' : '');
  setToken('');
  showState('Token needed', 'warn', []);
  byId('dashboard').hidden = true;
  byId('sign-in').hidden = false;
  tokenInput.focus();
}

/** @param {NodeStatus} status */
function showStatus(status) {
  byId('dashboard').hidden = false;
  byId('dashboard').className = '';
  showHealth(status);
  showBudget(status);
  showFigures(status);
  showSequences(status.sequences);
  chart.update(status);
  poolGrid.update(status);
  decoder.update(status.layout);
}

async function poll() {
  try {
    // A header is bytes, a character each.
    const bytes = String.fromCharCode(...new TextEncoder().encode(token));
    // Relative, so that the page works under a proxy's prefix.
    const response = await fetch('v1/status', {
      headers: token ? { Authorization: `Bearer ${bytes}` } : {},
      cache: 'no-store',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.status === 401) {
      askForToken();
      return;
    }
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    showStatus(await response.json());
  } catch (error) {
    byId('dashboard').className = 'stale';
    const text = `${error instanceof Error ? error.message : error}. Any figures below are old; the page keeps trying.`;
    showState('Unreachable', 'bad', [{ tone: 'bad', title: 'No status from the server', text }]);
  }
  setTimeout(poll, POLL_MS);
}

byId('sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  setToken(tokenInput.value.trim());
  tokenInput.value = '';
  byId('sign-in').hidden = true;
  poll();
});

poll();
