package io.firn.internal.remote;

import io.firn.internal.Geometry;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/** One worker number, from its first grant until it is lost or released. */
final class Claim {
  static final long STOPPED = -1;

  // Not an AtomicLong, which would be one more load on the way to each id.
  private static final AtomicLongFieldUpdater<Claim> POSITION =
      AtomicLongFieldUpdater.newUpdater(Claim.class, "position");

  final Grant grant;
  final Geometry geometry;

  /** The first position that has not been used, or {@link #STOPPED} for good. */
  private volatile long position;

  /** Only the keeper raises it. */
  volatile long end;

  /** A time whose tick the position has reached. */
  volatile long reachedTime = Long.MIN_VALUE;

  /**
   * Where a tick that has been entered ends, or the window does. It need not match {@link
   * #reachedTime}: a stale value of either only sends a call the slow way.
   */
  volatile long runEnd;

  /** Only the keeper changes them. */
  volatile Receipts receipts = new Receipts("", "");

  /** Of the last renewal that was granted, and of one that is still unanswered; or empty. */
  record Receipts(String last, String unanswered) {}

  private final long firstPosition;
  private final long tickUsedBefore;

  Claim(Grant grant, long tickUsedBefore) {
    this.grant = grant;
    this.geometry = new Geometry(grant.layout());
    this.end = grant.end();
    this.tickUsedBefore = tickUsedBefore;
    // I1: never below the window. I5: a new number is first used in a later tick.
    this.firstPosition = Math.max(grant.start(), geometry.startOf(tickUsedBefore + 1));
    this.position = firstPosition;
  }

  long position() {
    return position;
  }

  /** Fails if another thread has moved the position, or stopped the claim. */
  boolean advance(long from, long to) {
    return POSITION.compareAndSet(this, from, to);
  }

  /** The tick of the generator's last id, when the position was {@code unused}. */
  long usedTick(long unused) {
    return unused == firstPosition ? tickUsedBefore : geometry.tickOf(unused - 1);
  }

  /** Gives the first unused position. No thread issues from this claim afterwards (I3). */
  long stop() {
    return POSITION.getAndSet(this, STOPPED);
  }
}
