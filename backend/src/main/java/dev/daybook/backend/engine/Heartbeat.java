package dev.daybook.backend.engine;

import dev.daybook.journal.LastBeat;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.statemachine.format.Timestamp;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This machine's clocks, and a file that is written every second. From it the next start learns
 * when this backend died, which an idle journal cannot say, and how much time has passed by the
 * boot clock.
 */
public final class Heartbeat implements Clock, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);

  private final Clock system = new SystemClock();
  private final StateDirectory dir;
  private final Timestamp lastAlive;
  private final Runnable onBeat;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("heartbeat", true));

  public Heartbeat(StateDirectory dir, Runnable onBeat) {
    this.dir = dir;
    this.lastAlive = Timestamp.ofSeconds(dir.alive().toFile().lastModified() / 1000.0);
    this.onBeat = onBeat;
  }

  @Override
  public Timestamp wall() {
    return system.wall();
  }

  @Override
  public long monotonicMicros() {
    return system.monotonicMicros();
  }

  @Override
  public Timestamp lastAlive() {
    return lastAlive;
  }

  @Override
  public Optional<Timestamp> journalTime() {
    try {
      String boot = bootId();
      long age = bootMicros();
      return LastBeat.read(dir)
          .filter(beat -> beat.bootId().equals(boot) && beat.bootMicros() <= age)
          .map(beat -> new Timestamp(beat.journalMicros() + age - beat.bootMicros()));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A beat deals with its own failure.
  public void carryOver(Supplier<Timestamp> journalTime) {
    beat(journalTime);
    thread.scheduleWithFixedDelay(() -> beat(journalTime), 1, 1, TimeUnit.SECONDS);
  }

  private void beat(Supplier<Timestamp> journalTime) {
    onBeat.run();
    try {
      new LastBeat(bootId(), bootMicros(), journalTime.get().micros()).write(dir);
    } catch (IOException e) {
      LOG.debug("Cannot write {}, so an outage may look longer than it was", dir.alive(), e);
    }
  }

  private static String bootId() throws IOException {
    return Files.readAllLines(Path.of("/proc/sys/kernel/random/boot_id")).get(0);
  }

  /** Unlike Java's own monotonic clock, this is documented to mean the same in every process. */
  private static long bootMicros() throws IOException {
    return Timestamp.ofSeconds(
            Double.parseDouble(Files.readAllLines(Path.of("/proc/uptime")).get(0).split(" ", 2)[0]))
        .micros();
  }

  @Override
  public void close() throws InterruptedException {
    thread.shutdown();
    thread.awaitTermination(1, TimeUnit.SECONDS);
  }
}
