// Claims and renews. It has a thread of its own, so that a blocked event loop does not stop it.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { workerData } from 'node:worker_threads';

import { type Geometry, geometryOf, type Layout } from './layout.js';
import type { Grant, KeeperData, News, Order } from './messages.js';
import { type Outcome, Servers } from './servers.js';
import { steady, wall } from './settings.js';

type Claim = Grant & { token: string; renewAfterMs: number };

const BETWEEN_RENEWALS_MS = 50;

const { settings, port, sent } = workerData as KeeperData;
const servers = new Servers(settings);
const stopping = new AbortController();
let renewNow = new AbortController();
let claim: Claim | undefined;
let claims = 0;
let geometry: Geometry | undefined;

function tell(news: News): void {
  port.postMessage(news);
  Atomics.add(sent, 0, 1);
  Atomics.notify(sent, 0);
}

function wide(text: unknown): bigint {
  if (typeof text !== 'string' || !/^\d{1,20}$/.test(text)) throw new TypeError('its reply is not a grant');
  return BigInt(text);
}

/** Refuses whatever is not the whole answer to this very request. */
function readGrant(text: string, nonce: string, offset: number): Outcome<Claim> {
  const reply = JSON.parse(text) as Record<string, unknown>;
  const value: Claim = {
    worker: wide(reply.worker),
    workerBits: wide(reply.worker_bits),
    start: wide(reply.start),
    end: wide(reply.end),
    layout: reply.layout as Layout,
    vouchedOffset: reply.skewed ? undefined : offset,
    token: typeof reply.token === 'string' ? reply.token : '',
    renewAfterMs: Number(reply.renew_after_ms),
  };
  const shape = geometryOf(value.layout);
  if (!value.token || value.start >= value.end || value.end % (1n << shape.sequenceBits) !== 0n) {
    throw new TypeError('its reply is not a grant');
  }
  if (reply.nonce !== nonce || (claim && (value.token !== claim.token || value.worker !== claim.worker))) {
    throw new TypeError('its reply answers another request; is there a cache in between?');
  }
  geometry ??= shape;
  if (isDeepStrictEqual(shape, geometry)) return { value };
  return { failure: { code: 'layout_mismatch', message: 'a server has another layout than the first one had' } };
}

/** Sends one claim or renewal. Only a grant changes the window (I1, I4). */
function ask(uptimeMs: number): Promise<Outcome<Claim>> {
  const [nonce, now] = [randomUUID(), wall(settings)];
  const offset = now - steady();
  const request = {
    nonce,
    time_ms: now,
    // It starts small, so that a crash loop holds few numbers.
    reserve_ms: settings.reserveMs || Math.round(Math.min(Math.max(4 * uptimeMs, 10_000), 300_000)),
    host: hostname(),
    pid: process.pid,
    ...(claim && { token: claim.token, end: String(claim.end) }),
  };
  return servers.post(claim ? `/claims/${claim.worker}/renew` : '/claims', request,
    (text) => readGrant(text, nonce, offset));
}

function adopt(granted: Claim): void {
  if (granted.vouchedOffset === undefined && claim?.vouchedOffset !== undefined) {
    tell({ kind: 'warning', message: "this host's clock is far from the server's" });
  }
  if (claim && claim.end > granted.end) granted.end = claim.end;
  if (!claim) claims++;
  tell({ kind: claim ? 'renewed' : 'claimed', grant: granted });
  claim = granted;
}

async function keep(): Promise<void> {
  const opened = steady();
  for (let failures = 0, refusals = 0; !stopping.signal.aborted;) {
    const asked = steady();
    renewNow = new AbortController();
    const outcome = await ask(asked - opened);
    if (stopping.signal.aborted) return;
    if (!outcome.failure) {
      failures = refusals = 0;
      adopt(outcome.value);
      await sleep(BETWEEN_RENEWALS_MS);
      const left = Math.max(0, asked + outcome.value.renewAfterMs - steady());
      await sleep(left, undefined, { signal: renewNow.signal }).catch(() => undefined);
    } else if (claim && outcome.failure.status === 409) {
      claim = undefined;
      tell({ kind: 'lost', failure: outcome.failure });
    } else {
      const { failure } = outcome;
      refusals = failure.retryAfterMs === undefined && failure.status !== 409 ? refusals + 1 : 0;
      if (++failures >= settings.bases.length) {
        tell({ kind: 'failed', failure, hopeless: refusals >= settings.bases.length });
      }
      await sleep(servers.pauseAfter(failures));
    }
  }
}

async function stop(position: bigint, knownClaims: number): Promise<void> {
  stopping.abort();
  if (claim) {
    // The generator has issued nothing from a claim that it has not heard of.
    const body = { token: claim.token, position: String(knownClaims === claims ? position : claim.start) };
    const { failure } = await servers.persist(`/claims/${claim.worker}/release`, body, () => ({ value: true }));
    if (failure) tell({ kind: 'warning', message: `worker ${claim.worker} was not released: ${failure.message}` });
  }
  tell({ kind: 'stopped' });
}

port.on('message', (order: Order) => {
  if (order.kind === 'renew') renewNow.abort();
  else void stop(order.position, order.claims);
});
void keep();
