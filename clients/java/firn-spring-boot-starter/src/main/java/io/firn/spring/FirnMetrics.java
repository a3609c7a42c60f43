package io.firn.spring;

import io.firn.Firn;
import io.firn.Status;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A generator's status as metrics. In Prometheus they have the names of a firn server's. */
public final class FirnMetrics implements MeterBinder {
  private final Firn firn;

  /** Shows this generator. */
  public FirnMetrics(Firn firn) {
    this.firn = firn;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    Gauge.builder("firn.ready", () -> firn.status().ready() ? 1 : 0)
        .description("1 if ids can be issued now")
        .register(registry);
    for (String alarm : Status.ALARMS) {
      Gauge.builder("firn.alarm", () -> firn.status().alarms().containsKey(alarm) ? 1 : 0)
          .description("1 while the alarm is raised")
          .tag("alarm", alarm)
          .register(registry);
    }
    time("firn.window.left", () -> firn.status().windowLeft())
        .description("How long ids would go on if the store failed now")
        .register(registry);
    time("firn.reserve", () -> firn.status().reserve())
        .description("What renewals top the window up to")
        .register(registry);
    time("firn.layout.time.left", () -> Duration.between(Instant.now(), firn.layout().end()))
        .description("Until the layout's time field is full")
        .register(registry);
    for (String counter : firn.status().counters().keySet()) {
      FunctionCounter.builder(
              "firn." + counter.replace('_', '.'), firn, it -> it.status().counters().get(counter))
          .register(registry);
    }
  }

  private static TimeGauge.Builder<?> time(String name, Supplier<Duration> duration) {
    return TimeGauge.builder(name, () -> duration.get().toMillis(), TimeUnit.MILLISECONDS)
        .strongReference(true);
  }
}
