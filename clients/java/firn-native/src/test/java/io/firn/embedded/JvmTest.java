package io.firn.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.firn.Firn;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The native code beside the JVM's class loaders, threads and exit. */
class JvmTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final Path THIS_JDK = Path.of(System.getProperty("java.home"));

  @TempDir Path directory;

  private String store() {
    return "sqlite:" + directory.resolve("firn.db");
  }

  @Test
  void secondClassLoaderGetsItsOwnNumberAndCanBeCollected() throws Exception {
    try (Firn own = Firn.open(Map.of("store", store(), "reserve", "1h"))) {
      WeakReference<ClassLoader> loader = useInAnotherLoader(own);
      while (loader.get() != null) {
        System.gc();
        Thread.sleep(50);
      }
      assertThat(own.nextId()).isPositive();
    }
  }

  private WeakReference<ClassLoader> useInAnotherLoader(Firn own) throws Exception {
    List<URL> urls = new ArrayList<>();
    for (String entry : CLASS_PATH.split(File.pathSeparator)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass(Firn.class.getName());
      try (AutoCloseable other =
          (AutoCloseable)
              type.getMethod("open", Map.class).invoke(null, Map.of("store", store()))) {
        long id = (Long) type.getMethod("nextId").invoke(other);
        assertThat(own.decode(id).worker()).isNotIn(own.status().workers());
      }
      return new WeakReference<>(loader);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"return", "exit"})
  void exitWithoutClosingIsCleanAndLeavesNoFiles(String program) throws Exception {
    Path unpacked = Files.createDirectory(directory.resolve("unpacked"));
    assertThat(run(THIS_JDK, "-Dfirn.tmpdir=" + unpacked, program, 0))
        .containsPattern("(?m)^\\d{19}$");
    assertThat(unpacked).isEmptyDirectory();
  }

  /** Those from version 21 on use virtual threads. */
  static Stream<Path> installedJdks() throws IOException {
    try (Stream<Path> beside = Files.list(THIS_JDK.getParent())) {
      List<Path> newer =
          beside.filter(jdk -> jdk.getFileName().toString().matches("\\D+-[2-9]\\d\\b.*")).toList();
      return Stream.concat(Stream.of(THIS_JDK), newer.stream());
    }
  }

  @ParameterizedTest
  @MethodSource("installedJdks")
  void waitingHoldsNoCarrier(Path jdk) throws Exception {
    assertThat(run(jdk, "-Djdk.virtualThreadScheduler.maxPoolSize=1", "wait", 0))
        .containsPattern("(?m)^closed$");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Dos.arch=riscv64", "-Dfirn.tmpdir=/dev/null"})
  void whereItCannotLoadTheErrorSaysSoAndPointsToConnect(String flag) throws Exception {
    assertThat(run(THIS_JDK, flag, "return", 1)).contains(flag.split("=", 2)[1], "Firn.connect");
  }

  private String run(Path jdk, String flag, String program, int status) throws Exception {
    Path output = directory.resolve("output");
    Process process =
        new ProcessBuilder(
                jdk.resolve("bin/java").toString(),
                "-Xcheck:jni",
                "-XX:TieredStopAtLevel=1",
                flag,
                "-cp",
                CLASS_PATH,
                Programs.class.getName(),
                program,
                store())
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("it ends").isTrue();
    } finally {
      process.destroyForcibly();
    }
    String said = Files.readString(output);
    assertThat(process.exitValue()).as(said).isEqualTo(status);
    return assertThat(said).doesNotContain("WARNING in native method").actual();
  }
}
