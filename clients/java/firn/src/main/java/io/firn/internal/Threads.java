package io.firn.internal;

/** Makes the library's threads. */
public final class Threads {
  private Threads() {}

  /** Returns a thread that keeps neither the JVM nor its creator's thread-locals alive. */
  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
