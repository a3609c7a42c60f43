package io.firn.embedded;

import io.firn.Firn;
import io.firn.FirnException;
import io.firn.Settings;
import java.nio.file.Files;
import java.nio.file.Path;

/** Tells what two generators do while tests/java takes their ZooKeeper away and brings it back. */
public final class Outage {
  private Outage() {}

  /** Takes the store's URL, a state directory, and a file that appears once the store is away. */
  public static void main(String[] arguments) throws InterruptedException {
    Settings.Builder shared = Settings.builder().store(arguments[0]).set("open_timeout", "2m");
    Settings brief = shared.set("reserve", "500ms").set("timeout", "100ms").build();
    Settings host =
        shared.set("worker", "host").set("state_dir", arguments[1]).set("timeout", "1m").build();

    long hostsId;
    try (Firn firn = Firn.open(host)) {
      hostsId = firn.nextId();
    }
    try (Firn firn = Firn.open(brief)) {
      long last = awaitId(firn);
      System.out.println("open");
      while (!Files.exists(Path.of(arguments[2]))) {
        Thread.sleep(10);
      }
      try {
        while (true) {
          last = firn.nextId();
          Thread.sleep(10);
        }
      } catch (FirnException.StoreUnavailable refusal) {
        System.out.println("has a retry time: " + (refusal.retryAfter().get().toNanos() > 0));
      }

      try (Firn reopened = Firn.open(host)) {
        long id = reopened.nextId();
        boolean sameWorker = firn.decode(id).worker() == firn.decode(hostsId).worker();
        System.out.println("the host goes on: " + (sameWorker && id > hostsId));
      }
      System.out.println("recovered: " + (awaitId(firn) > last));
    }
  }

  private static long awaitId(Firn firn) throws InterruptedException {
    while (true) {
      try {
        return firn.nextId();
      } catch (FirnException.StoreUnavailable refusal) {
        Thread.sleep(refusal.retryAfter().get().toMillis());
      }
    }
  }
}
