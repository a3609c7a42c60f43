package io.firn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.firn.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutTest {
  private static final Layout TWITTER = Layout.parse("twitter");

  @Test
  void everyNamedLayoutDecodesAndBoundsAsTheCommandDoes() throws Exception {
    List<String> names =
        Command.run("layout")
            .lines()
            .filter(line -> line.contains("time"))
            .map(line -> line.strip().split(" ", 2)[0])
            .toList();
    assertThat(names).contains("twitter", "sonyflake", "cosid");
    for (String name : names) {
      Layout layout = Layout.parse(name);
      Instant from = layout.epoch().plus(Duration.ofDays(400)).plusMillis(7);
      Instant to = from.plusSeconds(3601);
      Range range = layout.bounds(from, to);
      assertThat(Command.run("bounds", from.toString(), to.toString(), "--json", "--layout", name))
          .contains(
              '"' + Long.toString(range.first()) + '"', '"' + Long.toString(range.last()) + '"');

      long id = range.first() + 0x5a5a5a;
      DecodedId decoded = layout.decode(id);
      Json expected =
          Json.parse(Command.run("decode", Long.toString(id), "--json", "--layout", name));
      assertThat(decoded.time().toEpochMilli()).isEqualTo(expected.get("unix_ms").number());
      decoded
          .fields()
          .forEach((field, value) -> assertThat(value).isEqualTo(expected.get(field).number()));
    }
  }

  @Test
  void theWorkerNumberJoinsItsFields() {
    DecodedId decoded = TWITTER.decode(1050118621198921728L);
    assertThat(decoded.time()).isEqualTo("2018-10-10T20:19:24.211Z");
    assertThat(decoded.worker()).isEqualTo(10 * 32 + 27);
  }

  @Test
  void boundsAreCutToTheLifetime() {
    assertThat(TWITTER.bounds(Instant.MIN, Instant.MAX)).isEqualTo(new Range(0, Long.MAX_VALUE));
    assertThatThrownBy(() -> TWITTER.bounds(Instant.EPOCH, Instant.EPOCH))
        .hasMessageContaining("outside");
    assertThatThrownBy(() -> TWITTER.decode(-1)).hasMessageContaining("63 bits");
  }

  @Test
  void fieldsMayBeTypedLoosely() {
    assertThat(Layout.parse(" Time = 41, worker=5 ,sequence=7, epoch=2025-01-01,\n"))
        .isEqualTo(Layout.parse(" JS53 "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          twiter                                           | the named ones are
          time=41,sequence=12                              | needs an epoch
          time=41,sequence=12,epoch=1735689600             | looks like seconds
          time=41,sequence=12,epoch=yesterday              | is not a time
          time=41,worker=12,sequence=12,epoch=0            | more than 64 bits
          sequence=12,time=41,epoch=0                      | must start with time
          time=41,sequence=12,sequence=1,epoch=0           | with a new name
          time=41,sequence=12,epoch=0,tick=5               | is not a duration
          """)
  void badLayoutsAreRefusedWithTheCause(String text, String cause) {
    assertThatThrownBy(() -> Layout.parse(text))
        .isInstanceOf(FirnException.InvalidArgument.class)
        .hasMessageContaining(cause);
  }
}
