package io.firn;

import io.firn.internal.Entropy;
import io.firn.internal.Texts;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** UUIDs that rise with time, and their texts as ULIDs and TypeIDs. They need no generator. */
public final class Uuids {
  private static final int COUNTER_BITS = 15;
  private static final int RANDOM_BITS = 59;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** The last UUID's time and counter. A full counter carries into the time. */
  private static final AtomicLong LAST_STAMP = new AtomicLong();

  /** Copies of a process share {@link #RANDOM}, so each millisecond has bits of its own too. */
  private record Salt(long time, long bits) {}

  private static volatile Salt lastSalt = new Salt(Long.MIN_VALUE, 0);

  private Uuids() {}

  /**
   * Returns a UUID of version 7 (RFC 9562). Within a JVM each is above the one before, at any rate
   * and whatever the clock does. For version 4, use {@link UUID#randomUUID}.
   */
  public static UUID v7() {
    long now = System.currentTimeMillis() << COUNTER_BITS;
    long stamp = LAST_STAMP.updateAndGet(last -> Math.max(last + 1, now));
    long high = ((stamp >>> COUNTER_BITS) << 16) | 0x7000 | ((stamp >>> 3) & 0xfff);
    long random = (RANDOM.nextLong() ^ saltAt(now)) >>> (64 - RANDOM_BITS);
    return new UUID(high, (1L << 63) | ((stamp & 7) << RANDOM_BITS) | random);
  }

  private static long saltAt(long time) {
    Salt salt = lastSalt;
    if (salt.time() != time) {
      salt = new Salt(time, ByteBuffer.wrap(Entropy.bytes(Long.BYTES)).getLong());
      lastSalt = salt;
    }
    return salt.bits();
  }

  /** Returns when a UUID of version 7 was made; empty for any other. */
  public static Optional<Instant> time(UUID uuid) {
    return uuid.variant() == 2 && uuid.version() == 7
        ? Optional.of(Instant.ofEpochMilli(uuid.getMostSignificantBits() >>> 16))
        : Optional.empty();
  }

  /** Writes the 128 bits as a ULID, such as {@code 01H455VB4PEX5VSKNK084SN02Q}. */
  public static String toUlid(UUID uuid) {
    return digits(uuid).toUpperCase(Locale.ROOT);
  }

  /** Reads a ULID in either case. */
  public static UUID fromUlid(String text) {
    if (text.length() == 26) {
      long time = Crockford.read(text, 0, 10);
      long middle = Crockford.read(text, 10, 18);
      long low = Crockford.read(text, 18, 26);
      if (time >>> 48 == 0 && middle >= 0 && low >= 0) {
        return new UUID((time << 16) | (middle >>> 24), (middle << 40) | low);
      }
    }
    throw FirnException.invalid(
        Texts.quote(text) + " needs 26 digits, without I, L, O or U, and the first at most 7");
  }

  /** Returns the time in a ULID's first ten digits. */
  public static Instant timeOfUlid(String text) {
    return Instant.ofEpochMilli(fromUlid(text).getMostSignificantBits() >>> 16);
  }

  /** Writes a TypeID, such as {@code user_01h455vb4pex5vsknk084sn02q}. */
  public static String toTypeId(UUID uuid, String prefix) {
    return prefix.isEmpty() ? digits(uuid) : Crockford.checkPrefix(prefix) + '_' + digits(uuid);
  }

  /** Reads a TypeID, which must have this prefix. */
  public static UUID fromTypeId(String text, String prefix) {
    return fromUlid(prefix.isEmpty() ? text : Crockford.digitsAfter(prefix, text));
  }

  private static String digits(UUID uuid) {
    long high = uuid.getMostSignificantBits();
    long low = uuid.getLeastSignificantBits();
    StringBuilder text = Crockford.write(new StringBuilder(26), high >>> 16, 10);
    Crockford.write(text, (high << 24) | (low >>> 40), 8);
    return Crockford.write(text, low, 8).toString();
  }
}
