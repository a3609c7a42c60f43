package io.firn.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.ThreadParams;

/** Keeps each measuring thread on a core of its own. */
@State(Scope.Thread)
public class Pinned {
  /** It runs after the generator is opened, so that the generator's threads do not inherit it. */
  @Setup(Level.Iteration)
  public void pin(ThreadParams thread) throws IOException, InterruptedException {
    String core = Integer.toString(thread.getThreadIndex());
    String threadId = Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName().toString();
    Process taskset = new ProcessBuilder("taskset", "--pid", "--cpu-list", core, threadId).start();
    if (taskset.waitFor() != 0) {
      throw new IOException("cannot pin a thread to core " + core);
    }
  }
}
