package io.firn;

import io.firn.internal.Backend;
import io.firn.internal.Patience;
import io.firn.internal.Restorable;
import io.firn.internal.embedded.EmbeddedBackend;
import io.firn.internal.memory.MemoryBackend;
import io.firn.internal.remote.Clocks;
import io.firn.internal.remote.RemoteBackend;
import java.lang.ref.Reference;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Issues 64-bit ids that rise strictly, and that no other generator of the namespace ever issues.
 *
 * <p>Keep one for the life of the application. Any threads, virtual ones too, may call any methods
 * at once, {@link #close} included. A call that fails throws a {@link FirnException}.
 */
public final class Firn implements AutoCloseable {
  private final Backend backend;
  private final Patience patience;

  /** The native session's address, or 0. Each load on the way to it would cost an id about 4%. */
  private final long session;

  Firn(Backend backend) {
    this.backend = backend;
    this.patience = new Patience(backend);
    this.session = backend instanceof EmbeddedBackend embedded ? embedded.address() : 0;
  }

  /**
   * Runs firn's core in this process, and claims a worker number in the store that the settings
   * name. It needs the artifact {@code firn-native}.
   */
  public static Firn open(Settings settings) {
    return new Firn(Restorable.open(() -> EmbeddedBackend.open(settings)));
  }

  /** As {@link #open(Settings)}, with settings by name, such as {@code store} and {@code lanes}. */
  public static Firn open(Map<String, ?> settings) {
    return open(Settings.builder().setAll(settings).build());
  }

  /**
   * Claims a worker number through any of these firn servers, and issues ids in this process. It
   * needs no native code.
   */
  public static Firn connect(String... urls) {
    return connect(List.of(urls), Settings.builder().build());
  }

  /** As {@link #connect(String...)}, with settings such as {@code token} and {@code namespace}. */
  public static Firn connect(List<String> urls, Settings settings) {
    List<String> servers = List.copyOf(urls);
    return new Firn(Restorable.open(() -> RemoteBackend.open(servers, settings, Clocks.SYSTEM)));
  }

  /** For unit tests: a generator with no store, whose ids are unique only within this JVM. */
  public static Firn inMemory() {
    return inMemory(Layout.parse("twitter"));
  }

  /** As {@link #inMemory()}, for ids of another layout than the default. */
  public static Firn inMemory(Layout layout) {
    return new Firn(MemoryBackend.shared(layout));
  }

  /** For unit tests: a generator with no store, whose ids depend only on the clock. */
  public static Firn inMemory(Layout layout, Clock clock) {
    return new Firn(MemoryBackend.alone(layout, clock));
  }

  /**
   * Returns a new, positive id. It allocates nothing. It waits, for at most {@code timeout}, only
   * when this tick's ids are used up or the window has run out.
   */
  public long nextId() {
    long id;
    try {
      id = session != 0 ? EmbeddedBackend.tryNextAt(session) : backend.tryNext();
    } catch (FirnException refusal) {
      id = 0;
    } finally {
      Reference.reachabilityFence(this);
    }
    return id > 0 ? id : patience.awaitId();
  }

  /** Returns {@code count} new ids in rising order, much faster than one at a time. */
  public long[] nextIds(int count) {
    if (count < 0) {
      throw FirnException.invalid("the count is negative: " + count);
    }
    long[] ids = new long[count];
    fill(ids);
    return ids;
  }

  /** Fills the array with new ids in rising order. After a failure, use none of them. */
  public void fill(long[] ids) {
    int filled = 0;
    while (filled < ids.length) {
      filled += patience.awaitIds(ids, filled);
    }
  }

  /** Returns how this generator's ids divide their bits. */
  public Layout layout() {
    return backend.layout();
  }

  /** Short for {@code layout().decode(id)}. */
  public DecodedId decode(long id) {
    return layout().decode(id);
  }

  /** Short for {@code layout().bounds(from, to)}. */
  public Range bounds(Instant from, Instant to) {
    return layout().bounds(from, to);
  }

  /** Returns the sequence of this name. Keep it: looking it up may ask the store. */
  public Sequence sequence(String name) {
    return backend.sequence(Objects.requireNonNull(name, "name"));
  }

  /**
   * Creates a sequence, unless it exists, and returns it. One that exists keeps what an operator
   * may have altered, and is refused if its start, restart or zone differs. A generator from {@link
   * #connect} only returns the servers' sequence of this name.
   */
  public Sequence createSequence(String name, SequenceDefinition definition) {
    backend.createSequence(Objects.requireNonNull(name, "name"), definition);
    return sequence(name);
  }

  /** Says whether ids can be issued now, and why not. It does not contact the store. */
  public Status status() {
    return backend.status();
  }

  /**
   * For a process restored from a snapshot: forgets the window and the numbers in hand, which the
   * original may still be issuing, and claims anew. That happens by itself under CRaC and
   * SnapStart, and after a pause of more than 5 s.
   */
  public void reopen() {
    backend.reopen();
  }

  /**
   * Stops every thread from issuing, and then frees the worker number. If the store cannot be
   * reached it only logs a warning, since the number comes free when its window ends.
   */
  @Override
  public void close() {
    backend.close();
  }
}
