package com.example.crac;

/** As in jdk.crac. */
public final class RestoreException extends Exception {
  private static final long serialVersionUID = 1;
}
