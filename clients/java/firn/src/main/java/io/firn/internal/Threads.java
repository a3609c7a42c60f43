package io.firn.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Makes the library's threads, and waits for them. */
public final class Threads {
  private Threads() {}

  /** Returns a thread that keeps neither the JVM nor its creator's thread-locals alive. */
  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /**
   * As {@code future.orTimeout(…).join()}, which would start a timer thread that never ends and so
   * keeps its first caller's class loader alive. An interrupt is kept for the caller.
   */
  public static <T> T join(CompletableFuture<T> future, long nanos) {
    long deadline = System.nanoTime() + nanos;
    boolean interrupted = false;
    while (!future.isDone()) {
      try {
        future.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException | TimeoutException e) {
        future.completeExceptionally(e);
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return future.join();
  }
}
