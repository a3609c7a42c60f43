package io.firn.jackson;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Jackson's own {@code @JsonFormat} would leave the numbers in a {@code long[]}. */
final class Strings {
  private Strings() {}

  /** Returns the same shape, with a string in place of each number. */
  static Object of(Object value) {
    if (value instanceof Number id) {
      return id.toString();
    } else if (value instanceof long[] ids) {
      return of(Arrays.stream(ids).boxed().toList());
    } else if (value instanceof Object[] ids) {
      return of(Arrays.asList(ids));
    } else if (value instanceof Iterable<?> ids) {
      List<Object> strings = new ArrayList<>();
      ids.forEach(id -> strings.add(of(id)));
      return strings;
    } else if (value instanceof Map<?, ?> ids) {
      Map<Object, Object> strings = new LinkedHashMap<>();
      ids.forEach((key, id) -> strings.put(key, of(id)));
      return strings;
    } else if (value instanceof Optional<?> id) {
      return of(id.orElse(null));
    } else if (value instanceof OptionalLong id) {
      return id.isPresent() ? of(id.getAsLong()) : null;
    }
    return value;
  }

  /** Returns what {@code @JsonInclude(NON_EMPTY)} asks. */
  static boolean isEmpty(Object value) {
    Object strings = of(value);
    return strings == null
        || (strings instanceof Collection<?> list && list.isEmpty())
        || (strings instanceof Map<?, ?> map && map.isEmpty());
  }
}
