package io.firn.internal.embedded;

import io.firn.FirnException;
import io.firn.internal.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Makes native calls that wait for the store. A virtual thread would hold its carrier all that
 * while, so they run on threads of their own, which costs little beside the store's write.
 */
final class Blocking {
  private static final int MOST_AT_ONCE = 64;

  /** An idle thread ends soon, since it would keep a class loader from being unloaded. */
  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> Threads.daemon("firn-store-call", task));

  private final Semaphore turns = new Semaphore(MOST_AT_ONCE, true);
  private final Duration timeout;

  Blocking(Duration timeout) {
    this.timeout = timeout;
  }

  /** Every such call has a deadline, so an interrupt is kept for the caller and not acted on. */
  static <T> T call(Supplier<T> call) {
    try {
      return CompletableFuture.supplyAsync(call, THREADS).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof FirnException failure) {
        failure.fillInStackTrace();
        throw failure;
      }
      throw e;
    }
  }

  /** For calls that any number of threads may make, which must not each start another. */
  <T> T callInTurn(Supplier<T> call) {
    if (!takeTurn()) {
      throw FirnException.of(
          "store_unavailable", "too many calls are waiting for the store", Duration.ofSeconds(1));
    }
    try {
      return call(call);
    } finally {
      turns.release();
    }
  }

  private boolean takeTurn() {
    try {
      return turns.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return turns.tryAcquire();
    }
  }
}
