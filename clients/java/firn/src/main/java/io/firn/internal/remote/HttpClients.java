package io.firn.internal.remote;

import java.net.http.HttpClient;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * A checkpoint needs every socket closed. Java 17's HTTP client has no {@code close}, but closes
 * them when its selector's thread is interrupted. So those threads are kept in one group.
 */
public final class HttpClients {
  private static final ThreadGroup GROUP = new ThreadGroup("firn-http");
  private static final long LONGEST_WAIT_MILLIS = 2000;

  private HttpClients() {}

  static HttpClient build(HttpClient.Builder builder) {
    Executor inGroup = task -> new Thread(GROUP, task, "firn-http", 0, false).start();
    return CompletableFuture.supplyAsync(builder::build, inGroup).join();
  }

  /** Ends every client that firn has made. */
  public static void endAll() throws InterruptedException {
    Thread[] threads = new Thread[GROUP.activeCount() + 16];
    int count = GROUP.enumerate(threads);
    GROUP.interrupt();
    for (int i = 0; i < count; i++) {
      if (threads[i].getName().endsWith("SelectorManager")) {
        threads[i].join(LONGEST_WAIT_MILLIS);
      }
    }
  }
}
