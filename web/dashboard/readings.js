// The latest status of each namespace that the token may see.
import { request, routeOf } from './server.js';
/** @import { Reading, Status } from './types.js' */

/** Each status makes the node list its store, so namespaces that are out of view are asked less. */
const OTHERS_EVERY_MS = 5000;
/** A request for the status makes the node read the pool again, if its reading is this old. */
const POOL_REREAD_MS = 2000;
const POOL_PATIENCE_MS = 8000;

/**
 * The pool's age alone is no sign of trouble, since the node reads it only while somebody looks.
 * @param {Reading | undefined} last
 * @param {Status} status
 * @returns {Reading}
 */
function nextReading(last, status) {
  const at = performance.now();
  const unchanged = last !== undefined && last.status.pool?.as_of === status.pool?.as_of;
  const asksNow = !status.pool || status.pool.age_ms >= POOL_REREAD_MS;
  const poolAskedAt = (unchanged ? last.poolAskedAt : null) ?? (asksNow ? at : null);
  return { status, at, poolAskedAt, poolOverdue: poolAskedAt !== null && at - poolAskedAt > POOL_PATIENCE_MS };
}

/**
 * Gives new readings by name, the default namespace first, or throws a RequestFailure.
 * @param {Map<string, Reading>} last
 * @param {string | undefined} inView
 * @returns {Promise<Map<string, Reading>>}
 */
export async function readNamespaces(last, inView) {
  /** @type {{name: string, ready: boolean}[]} */
  const listed = await request('v1/namespaces');
  const readings = await Promise.all(listed.map(async ({ name, ready }) => {
    const known = last.get(name);
    const recent = known?.status.ready === ready && performance.now() - known.at < OTHERS_EVERY_MS;
    return recent && name !== inView ? known : nextReading(known, await request(routeOf(name, 'status')));
  }));
  return new Map(readings.map((reading) => [reading.status.namespace, reading]));
}
