package io.firn.internal.remote;

import io.firn.FirnException;
import io.firn.Layout;
import io.firn.Sequence;
import io.firn.SequenceDefinition;
import io.firn.Settings;
import io.firn.Status;
import io.firn.internal.Backend;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Issues ids in this process, from windows that firn servers grant. */
public final class RemoteBackend implements Backend {
  private final Clocks clocks;
  private final Duration timeout;
  private final Reporter reporter;
  private final Servers servers;
  private final Keeper keeper;
  private final Issuer issuer;
  private final Layout layout;

  private RemoteBackend(RemoteSettings settings, Reporter reporter, Clocks clocks) {
    this.clocks = clocks;
    this.timeout = settings.timeout;
    this.reporter = reporter;
    this.servers = new Servers(settings);
    this.keeper = new Keeper(settings, servers, clocks, reporter);
    this.issuer = new Issuer(settings, keeper, clocks);
    this.layout = keeper.open();
  }

  /** Waits for the first window. */
  public static RemoteBackend open(List<String> urls, Settings settings, Clocks clocks) {
    return new RemoteBackend(
        new RemoteSettings(urls, settings), new Reporter(settings.listener()), clocks);
  }

  @Override
  public long tryNext() {
    // The clock comes first: reading it waits for every load before it, and overlaps those after.
    return issuer.tryNext(clocks.wall());
  }

  @Override
  public long tryFill(long[] ids, int from) {
    return issuer.issue(ids, from);
  }

  @Override
  public Duration timeout() {
    return timeout;
  }

  @Override
  public Layout layout() {
    return layout;
  }

  @Override
  public Status status() {
    Optional<FirnException> problem = Optional.empty();
    try {
      issuer.check();
    } catch (FirnException refusal) {
      problem = Optional.of(refusal);
    }
    Claim claim = keeper.claim();
    return new Status(
        problem,
        claim == null ? List.of() : List.of(claim.grant.worker()),
        keeper.windowLeft(),
        keeper.reserve(),
        reporter.alarms(),
        reporter.counters());
  }

  @Override
  public Sequence sequence(String name) {
    return new RemoteSequence(name, servers, keeper, timeout);
  }

  @Override
  public void createSequence(String name, SequenceDefinition definition) {
    // Only an operator makes a server's sequences. If this one is missing, its first use says so.
  }

  @Override
  public void reopen() {
    keeper.forget();
  }

  @Override
  public void close() {
    keeper.close();
  }
}
