package io.firn;

import io.firn.internal.Texts;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Turns an id into a text such as {@code ord_7k3vq0m9x2c4hb8w1z}, which tells nothing about it
 * without the key, and back. This is not authorisation. Any threads may use it at once.
 *
 * <p>A text is the prefix, an underscore, two digits that mark the key, and 16 digits of FF1. What
 * FF1 hides is the id under 16 zero bits, which catch a mistyped text.
 */
public final class PublicIds {
  private final Map<Long, Ff1> keysByMark = new HashMap<>();
  private long newestMark;

  private PublicIds() {}

  /** Reads a key file, as {@code firn keygen} writes: 64 hex digits a line, newest first. */
  public static PublicIds read(Path keyFile) {
    return fromKeys(Texts.readSmallFile("public_key_file", keyFile));
  }

  /** Reads the text of a key file. */
  public static PublicIds fromKeys(String lines) {
    PublicIds ids = new PublicIds();
    Set<String> seen = new HashSet<>();
    Iterator<String> each = lines.lines().iterator();
    for (int line = 1; each.hasNext(); line++) {
      String digits = each.next().split("#", -1)[0].strip().toLowerCase(Locale.ROOT);
      if (!digits.isEmpty() && seen.add(digits)) {
        ids.addKey(digits, line);
      }
    }
    if (seen.isEmpty()) {
      throw FirnException.invalid("there is no key in the key file; `firn keygen` makes one");
    }
    return ids;
  }

  /** Uses the newest key. A prefix is 1 to 63 of a-z and '_', with a letter at each end. */
  public String toPublic(long id, String prefix) {
    Ff1.Halves plain = new Ff1.Halves(id >>> Ff1.HALF_BITS, id & ((1L << Ff1.HALF_BITS) - 1));
    Ff1.Halves hidden = keysByMark.get(newestMark).encrypt(Crockford.checkPrefix(prefix), plain);
    StringBuilder text = Crockford.write(new StringBuilder(prefix).append('_'), newestMark, 2);
    Crockford.write(text, hidden.left(), 8);
    return Crockford.write(text, hidden.right(), 8).toString();
  }

  /** Uses the key that made the text. It refuses a text with another prefix, or a mistyped one. */
  public long fromPublic(String text, String prefix) {
    String digits = Crockford.digitsAfter(prefix, text);
    Ff1 key = digits.length() == 18 ? keysByMark.get(Crockford.read(digits, 0, 2)) : null;
    if (key != null) {
      Ff1.Halves plain =
          key.decrypt(
              prefix,
              new Ff1.Halves(Crockford.read(digits, 2, 10), Crockford.read(digits, 10, 18)));
      if (plain.left() >>> (64 - Ff1.HALF_BITS) == 0) {
        return (plain.left() << Ff1.HALF_BITS) | plain.right();
      }
    }
    throw FirnException.invalid(
        Texts.quote(text) + " is mistyped, or the key that made it is not in the key file");
  }

  // No error repeats the line, which may be most of a key.
  private void addKey(String digits, int line) {
    if (!digits.matches("[0-9a-f]{64}")) {
      throw FirnException.invalid(
          "line " + line + ": a key is 64 hex digits and nothing else; `firn keygen` makes one");
    }
    Ff1 key = new Ff1(HexFormat.of().parseHex(digits));
    // The top ten bits of a text under the empty prefix, which no public id has.
    long mark = key.encrypt("", new Ff1.Halves(0, 0)).left() >>> (Ff1.HALF_BITS - 10);
    if (keysByMark.isEmpty()) {
      newestMark = mark;
    }
    if (keysByMark.put(mark, key) != null) {
      throw FirnException.invalid(
          "line "
              + line
              + ": this key would mark its texts like an earlier one;"
              + " replace the one that has not been used yet");
    }
  }
}
