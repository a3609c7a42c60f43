// What the node serves a second, worked out from its totals since the page was opened.
import { byId, element, show } from '../shared/dom.js';
import { compact, duration, exact } from './words.js';
/** @import { Status } from './types.js' */

export class RateChart {
  static SERIES = { ids: 'ids', sequence_numbers: 'sequence numbers', uuids: 'UUIDs' };
  static SHORTEST_MS = 30_000;
  static LONGEST_MS = 300_000;

  /** @type {?Status} */
  #last = null;
  /** @type {{uptime: number, rates: Record<string, number>}[]} */
  #points = [];

  /** @param {Status} status */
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
   * False after a restart, in another namespace, or when a load balancer has picked another node.
   * @param {Status} last
   * @param {Status} status
   */
  static #continues(last, status) {
    return status.host === last.host && status.namespace === last.namespace && status.uptime_ms >= last.uptime_ms &&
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
    show('rate', latest ? exact(Math.round(latest.ids)) : '–');
    show('rate-legend', ...Object.entries(RateChart.SERIES).map(([name, label]) =>
      element('li', name, latest ? `${compact.format(latest[name])} ${label}/s` : label)));
    show('rate-scale', ...[top, top / 2, 0].map((rate) => element('span', '', compact.format(rate))));
    show('rate-start', `${duration(Math.round(span / 1000) * 1000)} ago`);
    byId('rate-chart').setAttribute('aria-label',
      `Rates over the last ${duration(span)}; the highest is ${compact.format(peak)} a second`);
  }
}
