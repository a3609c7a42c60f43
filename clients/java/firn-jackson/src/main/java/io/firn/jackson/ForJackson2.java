package io.firn.jackson;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import java.io.IOException;

/** What {@link IdAsString} stands for in Jackson 2. */
public final class ForJackson2 extends JsonSerializer<Object> {
  /** Jackson calls this. */
  public ForJackson2() {}

  @Override
  public void serialize(Object ids, JsonGenerator out, SerializerProvider context)
      throws IOException {
    context.defaultSerializeValue(Strings.of(ids), out);
  }

  @Override
  public void serializeWithType(
      Object ids, JsonGenerator out, SerializerProvider context, TypeSerializer type)
      throws IOException {
    serialize(ids, out, context);
  }

  @Override
  public boolean isEmpty(SerializerProvider context, Object ids) {
    return Strings.isEmpty(ids);
  }
}
