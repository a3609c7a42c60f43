package io.firn.jackson;

import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.jsontype.TypeSerializer;

/** What {@link IdAsString} stands for in Jackson 3. */
public final class ForJackson3 extends ValueSerializer<Object> {
  /** Jackson calls this. */
  public ForJackson3() {}

  @Override
  public void serialize(Object ids, JsonGenerator out, SerializationContext context) {
    context.writeValue(out, Strings.of(ids));
  }

  @Override
  public void serializeWithType(
      Object ids, JsonGenerator out, SerializationContext context, TypeSerializer type) {
    serialize(ids, out, context);
  }

  @Override
  public boolean isEmpty(SerializationContext context, Object ids) {
    return Strings.isEmpty(ids);
  }
}
