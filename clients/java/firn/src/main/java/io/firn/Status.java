package io.firn;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The state of a generator at one moment.
 *
 * @param problem why ids cannot be issued now; empty if they can
 * @param workers the worker numbers in use, one for each lane
 * @param windowLeft how long ids would go on if the store failed now
 * @param reserve what renewals top that up to
 * @param alarms the message of each alarm that is raised, by the alarm's name
 * @param counters how often each unusual thing has happened since opening, by its name
 */
public record Status(
    Optional<FirnException> problem,
    List<Long> workers,
    Duration windowLeft,
    Duration reserve,
    Map<String, String> alarms,
    Map<String, Long> counters) {

  /** The name of every alarm. */
  public static final List<String> ALARMS =
      List.of(
          "clock_moved_backwards",
          "clock_jumped_forward",
          "clock_skewed",
          "worker_lost",
          "store_regressed",
          "renewal_overdue",
          "store_changed",
          "store_split",
          "invariant_broken",
          "store_in_doubt",
          "store_filling",
          "pool_filling");

  /** Copies the collections. */
  public Status {
    workers = List.copyOf(workers);
    alarms = Map.copyOf(alarms);
    counters = Map.copyOf(counters);
  }

  /** Returns whether ids can be issued now. */
  public boolean ready() {
    return problem.isEmpty();
  }
}
