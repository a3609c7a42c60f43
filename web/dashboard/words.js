// Numbers, times and names, as people read them.

export const DAY_MS = 86_400_000;
const YEAR_MS = 365.25 * DAY_MS;

export const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** @param {string | number} count */
export function exact(count) {
  return BigInt(count).toLocaleString('en-US');
}

/** @param {string} count */
export function rough(count) {
  if (count.length < 8) return exact(count);
  return count.length > 15 ? Number(count).toExponential(1).replace('+', '') : compact.format(Number(count));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${exact(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms >= 999 * YEAR_MS) return '1,000 years or more';
  if (ms >= 2 * YEAR_MS) return `${Math.floor(ms / YEAR_MS)} years`;
  if (ms >= 2 * DAY_MS) return `${Math.floor(ms / DAY_MS)} days`;
  const seconds = Math.floor(ms / 1000);
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  if (seconds >= 60) return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ''}`;
  return ms >= 1000 ? `${Math.floor(ms / 100) / 10} s` : `${Math.max(Math.round(ms), 0)} ms`;
}

/** @param {number} ms */
export function ago(ms) {
  return `${duration(Math.max(Math.ceil(ms / 1000), 1) * 1000)} ago`;
}

/** @param {string} time In RFC 3339. */
export function moment(time) {
  return time.replace('T', ' ').replace(/(\.\d+)?Z$/, ' UTC');
}

/** @param {string} name Such as `clock_skewed`. */
export function spelledOut(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
}

/** @param {string} message The server's messages have neither a capital nor a full stop. */
export function sentence(message) {
  return message.replace(/^(?!firn)[a-z]+ /, spelledOut).replace(/\.?$/, '.');
}
