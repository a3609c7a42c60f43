package io.firn.internal;

import io.firn.Event;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;

/** Gives events to the log and to the user's listener. */
public final class Events {
  /** What firn logs to. */
  public static final Logger LOG = System.getLogger("io.firn");

  private Events() {}

  /** Either may block, so call this only from a thread that ids do not depend on. */
  public static void deliver(Event event, Consumer<Event> listener) {
    String alarm =
        event.alarm().map(name -> name + (event.raised() ? " raised: " : " cleared: ")).orElse("");
    LOG.log(event.level(), alarm + event.message());
    try {
      listener.accept(event);
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, "the listener for firn's events failed", e);
    }
  }
}
