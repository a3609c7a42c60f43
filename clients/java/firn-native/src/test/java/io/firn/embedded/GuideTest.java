package io.firn.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.firn.DecodedId;
import io.firn.Firn;
import io.firn.FirnException;
import io.firn.PublicIds;
import io.firn.Range;
import io.firn.Sequence;
import io.firn.SequenceDefinition;
import io.firn.Settings;
import io.firn.Uuids;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The snippets of docs/java.md. tests/java checks that the page has the same lines. */
class GuideTest {
  @TempDir Path directory;

  @Test
  void idsAndSequences() {
    String storeUrl = "sqlite:" + directory.resolve("firn.db");
    Settings settings = Settings.builder().store(storeUrl).namespace("shop").build();
    Firn firn = Firn.open(settings);
    long id = firn.nextId();
    long[] ids = firn.nextIds(1000);
    DecodedId parts = firn.decode(id);
    Range lastHour = firn.bounds(Instant.now().minusSeconds(3600), Instant.now());

    try (firn) {
      assertThat(ids[0]).isGreaterThan(id);
      assertThat(parts.worker()).isIn(firn.status().workers());
      assertThat(id).isBetween(lastHour.first(), lastHour.last());
    }
  }

  @Test
  void invoicesOfTwoCopiesAreInOrder() {
    Settings settings = Settings.builder().store("sqlite:" + directory.resolve("firn.db")).build();
    try (Firn one = Firn.open(settings);
        Firn other = Firn.open(settings)) {
      assertThat(Stream.of(one, other, one, other).map(GuideTest::invoiceNumber))
          .map(number -> number.replace("-" + Year.now(ZoneOffset.UTC), ""))
          .containsExactly("INV-000001", "INV-000002", "INV-000003", "INV-000004");
    }
  }

  private static String invoiceNumber(Firn firn) {
    Sequence invoices =
        firn.createSequence(
            "invoices",
            SequenceDefinition.DEFAULT.withStrict(true).withPattern("INV-{yyyy}-{n:6}"));
    String number = invoices.nextText();
    return number;
  }

  @Test
  void texts() throws IOException {
    Path keyFile = Files.writeString(directory.resolve("keys"), "2c".repeat(32));
    long id = Firn.inMemory().nextId();

    PublicIds publicIds = PublicIds.read(keyFile);
    String shown = publicIds.toPublic(id, "ord");
    long again = publicIds.fromPublic(shown, "ord");

    assertThat(again).isEqualTo(id);

    UUID uuid = Uuids.v7();
    String ulid = Uuids.toUlid(uuid);
    String typeId = Uuids.toTypeId(uuid, "user");

    assertThat(typeId).isEqualToIgnoringCase("user_" + ulid);
  }

  @Test
  void failures() {
    Firn firn = Firn.inMemory();
    firn.close();
    String reply;
    try {
      reply = "created " + firn.nextId();
    } catch (FirnException e) {
      reply = e.retryAfter().map(Duration::toMillis).map(ms -> "retry in " + ms).orElse(e.code());
    }

    assertThat(reply).isEqualTo("closed");
  }
}
