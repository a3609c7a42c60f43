package io.firn;

import java.util.List;

/**
 * A named counter of small, dense numbers that never repeat. It may have gaps. Any threads may use
 * it at once, until its {@link Firn} is closed.
 */
public interface Sequence {
  /** The most that {@link #nextTexts} gives in one call. */
  int MOST_TEXTS = 10_000;

  /** Returns the next number. A sequence that restarts refuses, since its bare numbers repeat. */
  default long next() {
    return range(1).first();
  }

  /** Returns {@code count} consecutive numbers. */
  Range range(long count);

  /** Returns the next number as the sequence's pattern writes it, or else in decimal. */
  default String nextText() {
    return nextTexts(1).get(0);
  }

  /** Returns the texts of the next {@code count} numbers. */
  List<String> nextTexts(int count);
}
