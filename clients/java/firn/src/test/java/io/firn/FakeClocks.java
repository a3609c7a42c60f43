package io.firn;

import io.firn.internal.remote.Clocks;
import java.util.concurrent.atomic.AtomicLong;

/** The clocks that the conformance suite's command {@code clock} sets. */
final class FakeClocks implements Clocks {
  private record Setting(long wall, long steady, long rate, long stall, AtomicLong stalled) {}

  private volatile Setting setting = new Setting(0, 0, 1, 0, new AtomicLong());

  void set(long wall, long steady, long rate, long stall) {
    setting = new Setting(wall, steady, rate, stall, new AtomicLong());
  }

  @Override
  public long wall() {
    Setting now = setting;
    return System.currentTimeMillis() * now.rate + now.wall + now.stalled.getAndAdd(now.stall);
  }

  @Override
  public long steady() {
    Setting now = setting;
    return System.nanoTime() + (now.steady + now.stalled.get()) * 1_000_000;
  }
}
