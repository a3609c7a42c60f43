/** @param {number} number */
export const commas = (number) => number.toLocaleString('en-US');

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${commas(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} ms */
export const seconds = (ms) => `${(ms / 1000).toFixed(1)}\u00a0s`;

/** Rounds down, so that only a perfect run shows 100%. @param {number} share */
export const percent = (share) => (share === 1 ? '100%' : `${(Math.floor(share * 1000 + 1e-9) / 10).toFixed(1)}%`);

/** Such as 12:00:05.002, in UTC. @param {number} ms @param {0 | 1 | 3} decimals */
export const timeOfDay = (ms, decimals = 1) => new Date(ms).toISOString().slice(11, decimals === 0 ? 19 : 20 + decimals);

/** @param {number} ms */
export const dateOf = (ms) => new Date(ms).toISOString().slice(0, 10);
