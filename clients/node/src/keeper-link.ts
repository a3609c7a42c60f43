import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';

import { Heartbeat } from './clocks.js';
import { keeperSource } from './keeper-source.js';
import type { KeeperData, News, Order } from './messages.js';
import type { Settings } from './settings.js';

/** A generator's end of its keeper's thread. It keeps the process alive only while somebody waits. */
export class KeeperLink {
  readonly heartbeat: Heartbeat;
  readonly #port: MessagePort;
  readonly #worker: Worker;
  readonly #sent = new Int32Array(new SharedArrayBuffer(4));
  readonly #waiters = new Set<() => void>();
  #seen = 0;

  constructor(settings: Settings, private readonly hear: (news: News) => void) {
    const { port1, port2 } = new MessageChannel();
    const heartbeat = Heartbeat.newMemory();
    this.heartbeat = new Heartbeat(heartbeat, 'generator');
    const workerData: KeeperData = { settings, port: port2, sent: this.#sent, heartbeat };
    // The program's own flags, such as its loaders, are not for this thread.
    this.#worker = new Worker(keeperSource,
      { eval: true, workerData, transferList: [port2], execArgv: settings.keeperFlags });
    this.#worker.on('error', (error: Error) => this.#deliver({
      kind: 'failed',
      failure: { code: 'internal', message: `firn's thread has ended: ${error.message}` },
      hopeless: true,
      era: Infinity,
    }));
    this.#worker.unref();
    this.#port = port1.on('message', (news: News) => this.#deliver(news));
    this.#port.unref();
  }

  send(order: Order): void {
    this.#port.postMessage(order);
  }

  /** Takes the news that the event loop has not got round to. */
  catchUp(): void {
    const sent = Atomics.load(this.#sent, 0);
    if (sent === this.#seen) return;
    this.#seen = sent;
    for (let got; (got = receiveMessageOnPort(this.#port));) this.#deliver(got.message as News);
  }

  /** Blocks this thread until there is news or the time has passed. */
  block(ms: number): void {
    Atomics.wait(this.#sent, 0, this.#seen, ms);
    this.catchUp();
  }

  /** The same without blocking. */
  wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.max(0, ms));
      this.#waiters.add(wake);
    });
  }

  end(): void {
    this.#port.close();
    void this.#worker.terminate();
  }

  #deliver(news: News): void {
    this.hear(news);
    for (const wake of this.#waiters) wake();
  }
}
