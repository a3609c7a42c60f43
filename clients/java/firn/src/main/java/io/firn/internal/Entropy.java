package io.firn.internal;

import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;

/** Random bytes that copies of a process do not share, as they would a seeded generator's. */
public final class Entropy {
  private static final SecureRandom SOURCE = source();

  private Entropy() {}

  /** Asks the operating system each time. */
  public static byte[] bytes(int count) {
    return SOURCE.generateSeed(count);
  }

  private static SecureRandom source() {
    try {
      // The default's seeds come from /dev/random, which blocks on older kernels.
      return SecureRandom.getInstance("NativePRNGNonBlocking");
    } catch (NoSuchAlgorithmException notUnix) {
      return new SecureRandom();
    }
  }
}
