package io.firn;

import java.time.Duration;
import java.util.Optional;

/**
 * Why a call failed. Catch the subclass of the cause that you can handle. The message gives the
 * cause and the cure, and never holds a password or a token.
 */
public abstract sealed class FirnException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String code;
  private final Duration retryAfter;

  private FirnException(String code, String message, Duration retryAfter) {
    super(message);
    this.code = code;
    this.retryAfter = retryAfter;
  }

  /**
   * Returns the exception for one of firn's codes, or {@link Internal} for any other. {@code
   * retryAfter} is null if waiting does not help.
   */
  public static FirnException of(String code, String message, Duration retryAfter) {
    return switch (code) {
      case "clock_moved_backwards" -> new ClockMovedBackwards(code, message, retryAfter);
      case "clock_skewed" -> new ClockSkewed(code, message, retryAfter);
      case "sequence_exhausted" -> new SequenceExhausted(code, message, retryAfter);
      case "time_exhausted" -> new TimeExhausted(code, message, retryAfter);
      case "no_free_worker" -> new NoFreeWorker(code, message, retryAfter);
      case "worker_taken" -> new WorkerTaken(code, message, retryAfter);
      case "layout_mismatch" -> new LayoutMismatch(code, message, retryAfter);
      case "store_unavailable" -> new StoreUnavailable(code, message, retryAfter);
      case "store_regressed" -> new StoreRegressed(code, message, retryAfter);
      case "unknown_sequence" -> new UnknownSequence(code, message, retryAfter);
      case "invalid_argument" -> new InvalidArgument(code, message, retryAfter);
      case "closed" -> new Closed(code, message, retryAfter);
      default -> new Internal("internal", message, retryAfter);
    };
  }

  /** Returns an {@link InvalidArgument}. */
  public static FirnException invalid(String message) {
    return of("invalid_argument", message, null);
  }

  /** Returns the cause's name, such as {@code store_unavailable}, which is the same over HTTP. */
  public String code() {
    return code;
  }

  /** Returns how long to wait before trying again; empty if waiting does not help. */
  public Optional<Duration> retryAfter() {
    return Optional.ofNullable(retryAfter);
  }

  /** The clock has stepped back by more than {@code rollback_tolerance}. */
  public static final class ClockMovedBackwards extends FirnException {
    private static final long serialVersionUID = 1;

    private ClockMovedBackwards(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** This host's clock is too far from the store's or the server's. */
  public static final class ClockSkewed extends FirnException {
    private static final long serialVersionUID = 1;

    private ClockSkewed(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** A sequence has reached its maximum, or a tick's ids stayed used up for too long. */
  public static final class SequenceExhausted extends FirnException {
    private static final long serialVersionUID = 1;

    private SequenceExhausted(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** The layout's time field is full. */
  public static final class TimeExhausted extends FirnException {
    private static final long serialVersionUID = 1;

    private TimeExhausted(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** Every worker number is held or fenced. */
  public static final class NoFreeWorker extends FirnException {
    private static final long serialVersionUID = 1;

    private NoFreeWorker(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** Another process holds the worker number. */
  public static final class WorkerTaken extends FirnException {
    private static final long serialVersionUID = 1;

    private WorkerTaken(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** The namespace uses a layout that gives other ids. */
  public static final class LayoutMismatch extends FirnException {
    private static final long serialVersionUID = 1;

    private LayoutMismatch(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** The store, or every server, failed or did not answer in time. */
  public static final class StoreUnavailable extends FirnException {
    private static final long serialVersionUID = 1;

    private StoreUnavailable(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** The store has forgotten a write, as after a restore from a backup. */
  public static final class StoreRegressed extends FirnException {
    private static final long serialVersionUID = 1;

    private StoreRegressed(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** There is no sequence of this name. */
  public static final class UnknownSequence extends FirnException {
    private static final long serialVersionUID = 1;

    private UnknownSequence(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** A setting or an argument is wrong. */
  public static final class InvalidArgument extends FirnException {
    private static final long serialVersionUID = 1;

    private InvalidArgument(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** The generator has been closed. */
  public static final class Closed extends FirnException {
    private static final long serialVersionUID = 1;

    private Closed(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }

  /** The system refused memory or a thread. */
  public static final class Internal extends FirnException {
    private static final long serialVersionUID = 1;

    private Internal(String code, String message, Duration retryAfter) {
      super(code, message, retryAfter);
    }
  }
}
