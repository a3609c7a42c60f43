package io.firn.internal.remote;

import io.firn.internal.Geometry;
import java.util.concurrent.atomic.AtomicLong;

/** One worker number, from its first grant until it is lost or released. */
final class Claim {
  static final long STOPPED = -1;

  final Grant grant;
  final Geometry geometry;

  /** The first position that has not been used, or {@link #STOPPED} for good. */
  final AtomicLong position;

  /** Only the keeper raises it. */
  volatile long end;

  private final long firstPosition;
  private final long tickUsedBefore;

  Claim(Grant grant, long tickUsedBefore) {
    this.grant = grant;
    this.geometry = new Geometry(grant.layout());
    this.end = grant.end();
    this.tickUsedBefore = tickUsedBefore;
    // I1: never below the window. I5: a new number is first used in a later tick.
    this.firstPosition = Math.max(grant.start(), geometry.startOf(tickUsedBefore + 1));
    this.position = new AtomicLong(firstPosition);
  }

  /** The tick of the generator's last id, when the position was {@code unused}. */
  long usedTick(long unused) {
    return unused == firstPosition ? tickUsedBefore : geometry.tickOf(unused - 1);
  }

  /** Gives the first unused position. No thread issues from this claim afterwards (I3). */
  long stop() {
    return position.getAndSet(STOPPED);
  }
}
