package io.firn.embedded;

import io.firn.Firn;
import io.firn.FirnException;
import io.firn.SequenceDefinition;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** What tests run in a JVM of its own: a program's name, and then the URLs of stores. */
public final class Programs {
  private Programs() {}

  /** Runs one. */
  public static void main(String[] arguments) throws Exception {
    List<String> stores = List.of(arguments).subList(1, arguments.length);
    switch (arguments[0]) {
      case "stores" -> useEach(stores);
      case "return" -> System.out.println(open(stores.get(0)).nextId());
      case "exit" -> exitDuringCalls(stores.get(0));
      case "wait" -> waitWithoutHoldingCarriers(stores.get(0));
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  private static Firn open(String store) {
    return Firn.open(Map.of("store", store, "store_timeout", "1m", "timeout", "1m"));
  }

  /** Prints a line for each store, and then each library that came from the system's directory. */
  private static void useEach(List<String> stores) throws IOException {
    for (String store : stores) {
      try (Firn firn = open(store)) {
        long number = firn.createSequence("orders", SequenceDefinition.DEFAULT).next();
        System.out.println("an id: " + (firn.nextId() > 0) + ", number " + number);
      }
    }
    Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("-linux-gnu/") && line.contains(".so"))
        .map(line -> line.replaceFirst(".*/(.*?)\\.so.*", "$1"))
        .filter(name -> !name.matches("ld-.*|libnss_.*|lib(c|m|z|dl|rt|resolv|gcc_s|stdc\\+\\+)"))
        .distinct()
        .forEach(name -> System.out.println("from the system: " + name));
  }

  private static void exitDuringCalls(String store) throws InterruptedException {
    Firn firn = Firn.open(Map.of("store", store, "reserve", "100ms", "timeout", "1m"));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(firn.nextId())));
    CountDownLatch started = new CountDownLatch(2);
    SequenceDefinition strict = SequenceDefinition.DEFAULT.withStrict(true);
    for (Runnable call : List.<Runnable>of(firn::nextId, firn.createSequence("n", strict)::next)) {
      new Thread(
              () -> {
                call.run();
                started.countDown();
                while (true) {
                  call.run();
                }
              })
          .start();
    }
    started.await();
    System.exit(0);
  }

  /** A thread that waits inside native code stays RUNNABLE, and with one carrier stops the rest. */
  private static void waitWithoutHoldingCarriers(String store) throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String url = "postgresql://firn@127.0.0.1:" + silent.getLocalPort() + "/firn";
      Thread opening =
          start(() -> Firn.open(Map.of("store", url, "store_timeout", "1h", "open_timeout", "1h")));
      awaitState(opening, Thread.State.WAITING);

      Firn firn = Firn.open(Map.of("store", store, "layout", "time=24,sequence=1,tick=1h,epoch=0"));
      Thread taking =
          start(
              () -> {
                try {
                  firn.nextIds(10);
                } catch (FirnException.Closed closed) {
                  System.out.println("closed");
                }
              });
      awaitState(taking, Thread.State.TIMED_WAITING);
      start(firn::close).join();
      taking.join();
    }
  }

  private static Thread start(Runnable task) throws ReflectiveOperationException {
    if (Runtime.version().feature() >= 21) {
      return (Thread)
          Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    }
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
    while (thread.getState() != state) {
      if (!thread.isAlive()) {
        throw new AssertionError("the thread ended without waiting");
      }
      Thread.sleep(5);
    }
  }
}
