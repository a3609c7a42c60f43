package io.firn.internal.embedded;

import io.firn.Range;
import io.firn.Sequence;
import io.firn.internal.Backend;
import java.util.List;

/** Takes numbers on the caller's thread while they are in hand, and else waits on another. */
final class EmbeddedSequence implements Sequence {
  private final Session session;
  private final Blocking blocking;
  private final long address;

  EmbeddedSequence(Session session, Blocking blocking, long address) {
    this.session = session;
    this.blocking = blocking;
    this.address = address;
  }

  @Override
  public long next() {
    return firstOf(1);
  }

  @Override
  public Range range(long count) {
    Backend.checkCount(count, Long.MAX_VALUE);
    long first = firstOf(count);
    return new Range(first, first + count - 1);
  }

  @Override
  public List<String> nextTexts(int count) {
    Backend.checkCount(count, MOST_TEXTS);
    byte[] lines = takeTexts(count, false);
    if (lines == null) {
      lines = blocking.callInTurn(() -> takeTexts(count, true));
    }
    return Jni.text(lines).lines().toList();
  }

  private long firstOf(long count) {
    long first = session.takeRange(address, count, false);
    return first >= 0 ? first : blocking.callInTurn(() -> session.takeRange(address, count, true));
  }

  private byte[] takeTexts(int count, boolean mayBlock) {
    return session.get(unused -> Jni.takeTexts(address, count, mayBlock));
  }
}
