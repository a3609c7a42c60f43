import { setTimeout as sleep } from 'node:timers/promises';

import { steady } from './clocks.js';
import { type Failure, isErrorCode, unavailable } from './errors.js';
import type { Settings } from './settings.js';

export type Outcome<T> = { value: T; failure?: undefined } | { failure: Failure };

function refusal(url: string, status: number, body: string): Failure {
  let problem: { code?: unknown; detail?: unknown } = {};
  try {
    problem = Object(JSON.parse(body));
  } catch {
    // A proxy's error page has neither.
  }
  const final = status >= 400 && status < 500 && status !== 408 && status !== 429;
  const usual = final ? 'invalid_argument' : 'store_unavailable';
  return {
    code: isErrorCode(problem.code) ? problem.code : usual,
    message: `${url} answered ${status}: ${String(problem.detail ?? '')}`,
    retryAfterMs: final ? undefined : 1000,
    status,
  };
}

/** Sends each request to the server that last answered well. */
export class Servers {
  #current: number;

  constructor(private readonly settings: Settings) {
    this.#current = Math.floor(Math.random() * settings.bases.length);
  }

  /** Asks one server. `read` makes the outcome from a successful reply, and throws at a bad one. */
  async post<T>(path: string, body: object, read: (text: string) => Outcome<T>,
    timeoutMs = this.settings.requestTimeoutMs): Promise<Outcome<T>> {
    const { bases, token } = this.settings;
    const index = this.#current;
    const url = `${bases[index]}${path}`;
    let outcome: Outcome<T>;
    try {
      const reply = await fetch(url, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }) },
        body: JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.timeout(timeoutMs),
      });
      const text = await reply.text();
      outcome = reply.ok ? read(text) : { failure: refusal(url, reply.status, text) };
    } catch (thrown) {
      const error = thrown as Error & { cause?: Error };
      // A parser's message repeats the reply, which may hold a token.
      const why = error instanceof SyntaxError ? 'its reply is malformed' : (error.cause ?? error).message;
      outcome = { failure: unavailable(`${url}: ${why}`) };
    }
    if (outcome.failure && outcome.failure.status !== 409) this.#current = (index + 1) % bases.length;
    return outcome;
  }

  /** How long to wait after so many failures in a row: nothing until all servers have failed. */
  pauseAfter(failures: number): number {
    const rounds = failures / this.settings.bases.length;
    return Number.isInteger(rounds) ? Math.min(25 * 2 ** rounds, 1000) * (1 - Math.random() / 2) : 0;
  }

  /** Posts until it succeeds, the failure is final, or `timeoutMs` has passed. */
  async persist<T>(path: string, body: object, read: (text: string) => Outcome<T>): Promise<Outcome<T>> {
    const { timeoutMs, requestTimeoutMs } = this.settings;
    const deadline = steady() + timeoutMs;
    for (let failures = 1; ; failures++) {
      const left = Math.max(1, Math.ceil(deadline - steady()));
      const outcome = await this.post(path, body, read, Math.min(left, requestTimeoutMs));
      const pause = this.pauseAfter(failures);
      if (outcome.failure?.retryAfterMs === undefined || steady() + pause + 25 >= deadline) return outcome;
      await sleep(pause);
    }
  }
}
