package com.example.crac;

/** As in jdk.crac. */
public interface Resource {
  /** Prepares for the image. */
  void beforeCheckpoint(Context<?> context) throws Exception;

  /** Runs in each copy. */
  void afterRestore(Context<?> context) throws Exception;
}
