package io.firn;

import io.firn.internal.Texts;
import java.util.HexFormat;
import java.util.Locale;

/** The ways to write a 64-bit id as text. */
public enum TextForm {
  /** The number itself, with no sign or leading zeros. */
  DECIMAL,
  /** 16 digits, which sort as the ids do. */
  HEX,
  /** 13 of Crockford's digits, which sort as the ids do. */
  BASE32;

  /** Writes an id. */
  public String format(long id) {
    return switch (this) {
      case DECIMAL -> Long.toUnsignedString(id);
      case HEX -> HexFormat.of().toHexDigits(id);
      case BASE32 ->
          Crockford.write(new StringBuilder(), id, 13).toString().toUpperCase(Locale.ROOT);
    };
  }

  /** Reads what {@link #format} writes, in either case, and refuses anything else. */
  public long parse(String text) {
    try {
      long id =
          switch (this) {
            case DECIMAL -> Long.parseUnsignedLong(text);
            case HEX -> HexFormat.fromHexDigitsToLong(text);
            case BASE32 -> (Crockford.read(text, 0, 1) << 60) | Crockford.read(text, 1, 13);
          };
      // Signs, padding, overflow and foreign digits all fail to come back as they were.
      if (format(id).equalsIgnoreCase(text)) {
        return id;
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw refusal(text);
    }
    throw refusal(text);
  }

  private FirnException refusal(String text) {
    String needed =
        switch (this) {
          case DECIMAL -> "only digits, without leading zeros";
          case HEX -> "16 hex digits";
          case BASE32 -> "13 digits, without I, L, O or U";
        };
    return FirnException.invalid(
        Texts.quote(text) + " is not an id: it needs " + needed + ", and must fit 64 bits");
  }
}
