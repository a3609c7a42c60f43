package com.example.crac;

import java.util.List;

/**
 * Stands for a JVM that makes checkpoints, under the real org.crac. It calls the hooks in the same
 * order, and runs {@link #atCheckpoint} where the image would be written.
 */
public final class Core {
  public static Runnable atCheckpoint;

  private static final Context<Resource> GLOBAL = new Context<>();

  private Core() {}

  public static Context<Resource> getGlobalContext() {
    return GLOBAL;
  }

  /** Returns as a restored copy would. */
  public static void checkpointRestore() throws Exception {
    System.gc();
    List<Resource> resources = GLOBAL.resources();
    for (int i = resources.size() - 1; i >= 0; i--) {
      resources.get(i).beforeCheckpoint(GLOBAL);
    }
    atCheckpoint.run();
    for (Resource resource : resources) {
      resource.afterRestore(GLOBAL);
    }
  }
}
