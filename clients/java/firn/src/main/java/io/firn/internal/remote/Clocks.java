package io.firn.internal.remote;

/** The two clocks that a client reads. Uniqueness depends on neither. */
public interface Clocks {
  /** The machine's own. */
  Clocks SYSTEM = System::currentTimeMillis;

  /** Returns Unix milliseconds. */
  long wall();

  /** Returns the nanoseconds of a clock that nobody can set. */
  default long steady() {
    return System.nanoTime();
  }
}
