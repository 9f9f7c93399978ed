package dev.daybook.backend.monitor.metrics;

import dev.daybook.statemachine.format.Fsd;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** One process's registry, with the JVM's own metrics and the prefix on every name. */
final class Meters implements AutoCloseable {
  /** Bucket bounds for what a disk, a pass or a hook takes, and for what a job does. */
  static final List<Duration> BRIEF =
      bounds("0.1ms", "0.3ms", "1ms", "3ms", "10ms", "30ms", "100ms", "300ms", "1s", "3s", "10s");

  static final List<Duration> LONG =
      bounds("0.1s", "1s", "10s", "1m", "10m", "1h", "4h", "12h", "1d", "7d");

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final JvmGcMetrics collections = new JvmGcMetrics();

  Meters() {
    registry
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public Meter.Id map(Meter.Id id) {
                return id.withName("daybook." + id.getName());
              }
            });
    Stream.of(
            collections,
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new FileDescriptorMetrics())
        .forEach(binder -> binder.bindTo(registry));
  }

  MeterRegistry registry() {
    return registry;
  }

  Timer histogram(String name, String help, List<Duration> bounds, String... tags) {
    return Timer.builder(name)
        .description(help)
        .serviceLevelObjectives(bounds.toArray(Duration[]::new))
        .tags(tags)
        .register(registry);
  }

  String scrape() {
    return registry.scrape();
  }

  private static List<Duration> bounds(String... durations) {
    return Arrays.stream(durations).map(Fsd::parse).toList();
  }

  @Override
  public void close() {
    collections.close();
    registry.close();
  }
}
