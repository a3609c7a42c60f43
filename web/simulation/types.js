// The recording that src/tools/sim/page.cpp writes into the page. All spans are in milliseconds.
// Clocks, ceilings and an id's time count from 1970; other times count from the start of their run.

/**
 * @typedef {{value: string, tick: number, time: number, worker: number, sequence: number,
 *   repeated?: boolean}} Id
 * @typedef {{count: number, clock: number, waited: number, id: Id | null}} Call
 *   A call for `count` ids, with the last that it got. A refusal has none.
 *
 * @typedef {{state: string, clock: number, ids: Id[]}} Process
 * @typedef {{worker: number, holder: number, start?: number, ceiling?: number}} WorkerRecord
 *   The holder is an index into the processes. A classic generator's lease has no start or ceiling.
 * @typedef {{time: number, processes: Process[], records: WorkerRecord[]}} Moment
 * @typedef {{classic: Moment[], firn: Moment[]}} Story
 *
 * @typedef {[state: string, worker: number | null, clockError: number, requests: number,
 *   served: number, duplicates: number, storeCalls: number]} NodeFrame
 * @typedef {{requests: number, up: boolean, nodes: NodeFrame[]}} Frame
 * @typedef {{time: number, node: number | null, text: string}} Line
 * @typedef {{id: string, worker: number | null, first: Line, again: Line}} Duplicate
 * @typedef {{ids: number, duplicates: number, availability: number, store_calls: number,
 *   faults: Record<string, number>, frames: Frame[], incidents: Line[],
 *   duplicate: Duplicate | null}} Run
 * @typedef {{name: string, summary: string, runs: Record<string, Run>}} Scenario
 *
 * @typedef {{seed: string, nodes: number, scheme: string, scenario: string, beat: number,
 *   calls: Record<string, Call>, stories: Record<string, Story>, scenarios: Scenario[]}} Recording
 */
