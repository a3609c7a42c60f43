package io.firn.internal.remote;

import io.firn.Event;
import io.firn.internal.Events;
import io.firn.internal.Threads;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Keeps the alarms and counters, and sends events on a thread that ids do not depend on. */
final class Reporter {
  private static final int MOST_WAITING_EVENTS = 1024;

  private final Consumer<Event> listener;
  private final Map<String, String> alarms = new HashMap<>();
  private final Map<String, Long> counters = new HashMap<>();
  private final Executor delivery =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MOST_WAITING_EVENTS),
          task -> Threads.daemon("firn-events", task),
          new ThreadPoolExecutor.DiscardOldestPolicy());

  Reporter(Consumer<Event> listener) {
    this.listener = listener;
    List.of(
            "claims",
            "renewals",
            "store_errors",
            "workers_lost",
            "store_regressions",
            "clock_rollbacks",
            "clock_jumps")
        .forEach(name -> counters.put(name, 0L));
  }

  void log(Level level, String message) {
    send(new Event(level, message, Optional.empty(), false));
  }

  synchronized void raise(String alarm, String message) {
    if (alarms.put(alarm, message) == null) {
      send(new Event(Level.ERROR, message, Optional.of(alarm), true));
    }
  }

  synchronized void clear(String alarm, String message) {
    if (alarms.remove(alarm) != null) {
      send(new Event(Level.INFO, message, Optional.of(alarm), false));
    }
  }

  synchronized void count(String counter) {
    counters.merge(counter, 1L, Long::sum);
  }

  synchronized Map<String, String> alarms() {
    return Map.copyOf(alarms);
  }

  synchronized Map<String, Long> counters() {
    return Map.copyOf(counters);
  }

  private void send(Event event) {
    delivery.execute(() -> Events.deliver(event, listener));
  }
}
