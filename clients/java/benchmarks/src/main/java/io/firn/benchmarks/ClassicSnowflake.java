package io.firn.benchmarks;

/** The generator that most Java services carry: a lock, the clock and a counter. */
final class ClassicSnowflake {
  private final long epoch;
  private final long sequenceMask;
  private long lastTime;
  private long sequence;

  ClassicSnowflake(long epoch, int sequenceBits) {
    this.epoch = epoch;
    this.sequenceMask = (1L << sequenceBits) - 1;
  }

  synchronized long nextId() {
    long time = System.currentTimeMillis();
    if (time < lastTime) {
      throw new IllegalStateException("the clock moved backwards");
    }
    sequence = time == lastTime ? (sequence + 1) & sequenceMask : 0;
    while (sequence == 0 && time == lastTime) {
      time = System.currentTimeMillis();
    }
    lastTime = time;
    return ((time - epoch) << 22) | sequence;
  }
}
