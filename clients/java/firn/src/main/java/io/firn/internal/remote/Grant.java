package io.firn.internal.remote;

import io.firn.FirnException;
import io.firn.Layout;
import io.firn.internal.Geometry;
import io.firn.internal.Json;
import java.time.Duration;

/** A server's reply to a claim or a renewal: the window [start, end) of one worker number. */
record Grant(
    long worker,
    long workerBits,
    String token,
    long start,
    long end,
    Duration reserve,
    Duration renewAfter,
    boolean skewed,
    Layout layout) {

  private static final long LONGEST_WAIT = Duration.ofDays(1).toMillis();

  /** Whatever is doubtful grants nothing (I1). */
  static Grant read(Json reply, String nonce, boolean clockWasSent) {
    if (!reply.get("nonce").text().equals(nonce)) {
      throw new Json.Malformed("it answers another request, as a cache's would");
    }
    Grant grant =
        new Grant(
            reply.get("worker").number(),
            reply.get("worker_bits").number(),
            reply.get("token").text(),
            reply.get("start").number(),
            reply.get("end").number(),
            Duration.ofMillis(Math.min(reply.get("reserve_ms").number(), LONGEST_WAIT)),
            Duration.ofMillis(Math.min(reply.get("renew_after_ms").number(), LONGEST_WAIT)),
            reply.get("skewed").isTrue() || !clockWasSent,
            layoutOf(reply));
    Geometry geometry = new Geometry(grant.layout);
    if (grant.start >= grant.end || grant.end != geometry.startOf(geometry.tickOf(grant.end))) {
      throw new Json.Malformed("its window is empty, or ends inside a tick");
    }
    if ((grant.workerBits & ~geometry.workerMask()) != 0) {
      throw new Json.Malformed("its worker number does not fit its layout");
    }
    return grant;
  }

  private static Layout layoutOf(Json reply) {
    try {
      return reply.get("layout").layout();
    } catch (FirnException | ArithmeticException e) {
      throw new Json.Malformed("its layout is impossible");
    }
  }

  /** Leaves out the token, with which anybody could give the window away. */
  @Override
  public String toString() {
    return "worker " + worker;
  }
}
