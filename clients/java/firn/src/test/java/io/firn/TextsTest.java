package io.firn;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextsTest {
  private static final String OLD_KEY = "0a".repeat(32);
  private static final String NEW_KEY = "1b".repeat(32);

  @TempDir Path directory;

  private static List<String[]> vectors(String name) throws IOException {
    List<String[]> rows =
        Files.readAllLines(Path.of(System.getProperty("firn.source"), "tests/vectors", name))
            .stream()
            .filter(line -> !line.startsWith("#"))
            .map(line -> line.split("\t"))
            .toList();
    assertThat(rows).isNotEmpty();
    return rows;
  }

  @Test
  void publicIdsMatchTheSharedVectors() throws IOException {
    for (String[] row : vectors("public_ids.tsv")) {
      PublicIds ids = PublicIds.fromKeys(row[0]);
      long id = Long.parseUnsignedLong(row[2]);
      assertThat(ids.toPublic(id, row[1])).isEqualTo(row[3]);
      assertThat(ids.fromPublic(row[3], row[1])).isEqualTo(id);
    }
  }

  @Test
  void oldTextsStillConvertAfterRotation() throws IOException {
    String old = PublicIds.fromKeys(OLD_KEY).toPublic(42, "ord");
    String saved =
        (char) 0xfeff + "# keys\r\n " + NEW_KEY.toUpperCase(Locale.ROOT) + "\r\n\r\n" + OLD_KEY;
    PublicIds both = PublicIds.read(Files.writeString(directory.resolve("keys"), saved));
    assertThat(both.fromPublic(old, "ord")).isEqualTo(42);
    assertThat(both.toPublic(42, "ord"))
        .isEqualTo(PublicIds.fromKeys(NEW_KEY).toPublic(42, "ord"))
        .isNotEqualTo(old);
  }

  @Test
  void publicIdsRefuseOtherPrefixesKeysAndSlips() {
    PublicIds ids = PublicIds.fromKeys(OLD_KEY);
    String text = ids.toPublic(42, "ord");
    assertThatThrownBy(() -> ids.fromPublic(text, "user")).hasMessageContaining("prefix user_");
    assertThatThrownBy(() -> PublicIds.fromKeys(NEW_KEY).fromPublic(text, "ord"))
        .hasMessageContaining("not in the key file");
    for (String slip : List.of(text + "0", "ord_", text.substring(0, 10) + "0".repeat(12))) {
      assertThatThrownBy(() -> ids.fromPublic(slip, "ord")).hasMessageContaining("mistyped");
    }
    assertThatThrownBy(() -> ids.toPublic(1, "Ord")).hasMessageContaining("cannot be a prefix");
  }

  @Test
  void badKeyFilesAreRefusedWithoutShowingKeys() throws IOException {
    assertThatThrownBy(() -> PublicIds.fromKeys(OLD_KEY + "\n" + NEW_KEY + "f"))
        .hasMessageContaining("line 2")
        .hasMessageNotContaining("1b1b");
    assertThatThrownBy(() -> PublicIds.fromKeys("\n")).hasMessageContaining("no key");
    Path wide = Files.writeString(directory.resolve("keys"), OLD_KEY, UTF_16);
    assertThatThrownBy(() -> PublicIds.read(wide)).hasMessageContaining("not UTF-8");
  }

  @Test
  void ulidsAndTypeIdsMatchTheSharedVectors() throws IOException {
    for (String[] row : vectors("uuid_texts.tsv")) {
      UUID uuid = UUID.fromString(row[0]);
      String prefix = row[2].substring(0, Math.max(0, row[2].lastIndexOf('_')));
      assertThat(Uuids.toUlid(uuid)).isEqualTo(row[1]);
      assertThat(Uuids.toTypeId(uuid, prefix)).isEqualTo(row[2]);
      assertThat(Uuids.fromUlid(row[1].toLowerCase(Locale.ROOT))).isEqualTo(uuid);
      assertThat(Uuids.fromTypeId(row[2], prefix)).isEqualTo(uuid);
      assertThat(Uuids.timeOfUlid(row[1]).toEpochMilli()).isEqualTo(Long.parseLong(row[3]));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "user_81h455vb4pex5vsknk084sn02q",
        "user_01H455VB4PEX5VSKNK084SN02Q",
        "user_01h455vb4pex5vsknk084sn02u",
        "user_01h455vb4pex5vsknk084sn02",
        "user_x_01h455vb4pex5vsknk084sn02q",
        ""
      })
  void badTypeIdsAreRefused(String text) {
    assertThatThrownBy(() -> Uuids.fromTypeId(text, "user"))
        .isInstanceOf(FirnException.InvalidArgument.class);
  }

  @Test
  void uuidsRiseAndCarryTheTime() {
    Instant before = Instant.ofEpochMilli(System.currentTimeMillis());
    List<UUID> uuids = Stream.generate(Uuids::v7).limit(50_000).toList();
    assertThat(uuids.stream().map(UUID::toString).toList()).isSorted().doesNotHaveDuplicates();
    assertThat(Uuids.time(uuids.get(0)).orElseThrow()).isBetween(before, Instant.now());
    assertThat(Uuids.time(UUID.randomUUID())).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(TextForm.class)
  void textFormsAreTheCommands(TextForm form) throws Exception {
    String text =
        Command.run("convert", "1050118621198921728", "--to", form.name().toLowerCase(Locale.ROOT))
            .strip();
    assertThat(form.format(1050118621198921728L)).isEqualTo(text);
    assertThat(form.parse(text.toLowerCase(Locale.ROOT))).isEqualTo(1050118621198921728L);
    assertThat(form.parse(form.format(-1))).isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({
    "DECIMAL,+1",
    "DECIMAL,-1",
    "DECIMAL,01",
    "DECIMAL,1.05E18",
    "DECIMAL,18446744073709551616",
    "HEX,ff",
    "BASE32,G000000000000",
    "BASE32,000000000000U",
    "BASE32,00000000000000",
    "BASE32,''"
  })
  void onlyCanonicalTextsAreRead(TextForm form, String text) {
    assertThatThrownBy(() -> form.parse(text)).isInstanceOf(FirnException.InvalidArgument.class);
  }
}
