// The server's replies, as docs/monitoring.md describes them, and what the page makes of them.

/**
 * @typedef {{code: string, message: string}} Failure
 * @typedef {{name: string, message: string, since: string}} Alarm
 * @typedef {{name: string, bits: number, shift: number}} Field
 * @typedef {{name: string, fields: Field[], end: string}} Layout
 * @typedef {{number: string, state: string, host: string, pid: number, remote: boolean,
 *            ceiling: ?string}} Holder
 * @typedef {{as_of: string, age_ms: number, fence: ?string, numbers: string, size: string,
 *            free: string, holders: Holder[]}} Pool
 * @typedef {{name: string, ready: boolean, problem: ?Failure, in_hand: string, left: string,
 *            per_second: number, time_left_ms: ?number, age_ms: ?number, alarms: Alarm[]}} Sequence
 * @typedef {{ready: boolean, state: string, problem: ?Failure, version: string, host: string,
 *            namespace: string, store: string, store_id: ?string, time: string, uptime_ms: number,
 *            layout: Layout, workers: string[], window_left_ms: number, reserve_ms: number,
 *            time_left_ms: number, clock_skew_ms: ?number, alarms: Alarm[], reload_failed: boolean,
 *            counters: Record<string, string>, served: Record<string, string>, pool: ?Pool,
 *            sequences: Sequence[]}} Status
 */

/**
 * A namespace's status, and when it came by performance.now(). `poolOverdue` is set when the node
 * has been asked for a newer reading of the pool, and has not got one.
 * @typedef {{status: Status, at: number, poolAskedAt: ?number, poolOverdue: boolean}} Reading
 */

/**
 * Something that an operator should know. `about` says which of the two answers it bears on.
 * @typedef {'bad' | 'warn' | 'note' | 'good'} Tone
 * @typedef {'ids' | 'sequences'} Subject
 * @typedef {{tone: Tone, about: Subject[], title: string, text: string, namespace?: string}} Finding
 */
