package dev.daybook.replay.usage;

import static java.util.Objects.requireNonNull;

import dev.daybook.journal.HistorySummary;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.HostUse;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobSize;
import dev.daybook.statemachine.state.State;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Keeps the charges of the records that retention removes, so that totals outlast it.
 * docs/journal-format.md has the form.
 */
public final class UsageSummaries {
  private static final int VERSION = 1;
  private static final int BLOCK_BYTES = 1 << 16;
  private static final int JOB = 1;
  private static final int MACHINE = 2;

  private UsageSummaries() {}

  /** Summarises all that is kept of the journal, up to a record. */
  public static void write(StateDirectory dir, long lastSeq, Consumer<String> warnings)
      throws IOException {
    HistorySummary.write(
        dir,
        file -> {
          BlockWriter writer = new BlockWriter(new DataOutputStream(file));
          UsageMeter jobs = new UsageMeter(writer);
          MachineMeter machine = new MachineMeter(writer);
          try {
            State end =
                new JournalHistory(dir, warnings, (seq, total) -> {})
                    .read(
                        Until.time(Timestamp.EPOCH),
                        Until.seq(lastSeq),
                        Observer.both(jobs, machine));
            machine.finish(end.time());
            writer.endBlock();
          } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
          }
          return jobs.span();
        });
  }

  /**
   * Reads the summaries of the records up to one, back as far as a date.
   *
   * @param began the date of that record
   */
  static void read(
      JournalHistory history, long lastSeq, Timestamp began, Timestamp since, UsageSink sink)
      throws IOException {
    long wanted = lastSeq;
    Timestamp reached = began;
    for (HistorySummary summary : HistorySummary.list(history.directory())) {
      if (reached.isAfter(since) && summary.lastSeq() <= wanted && isSound(summary, history)) {
        if (summary.lastSeq() < wanted) {
          warnOfGap(history, reached);
        }
        reached = Timestamp.min(reached, read(summary, sink));
        wanted = summary.afterSeq();
      }
    }
    if (wanted > 0 && reached.isAfter(since)) {
      warnOfGap(history, reached);
    }
  }

  private static boolean isSound(HistorySummary summary, JournalHistory history) {
    try {
      summary.check();
      return true;
    } catch (IOException e) {
      history.warn(String.valueOf(e.getMessage()));
      return false;
    }
  }

  private static void warnOfGap(JournalHistory history, Timestamp before) {
    history.warn(
        "usage before "
            + Times.show(before, LocalZone.rules())
            + " is incomplete, as records were removed and there is no summary of them");
  }

  /** Returns the date at which the summary begins. */
  private static Timestamp read(HistorySummary summary, UsageSink sink) throws IOException {
    Timestamp first = Timestamp.NEVER;
    long[] cores = new long[CoreUse.values().length];
    try (DataInputStream file = new DataInputStream(summary.open())) {
      for (int version; (version = file.read()) >= 0; ) {
        if (version != VERSION) {
          throw new IOException(
              "summary " + summary.file() + " has format " + version + "; use a newer Daybook");
        }
        Decoder in = new Decoder(file.readNBytes(file.readInt()));
        Timestamp last = Timestamp.EPOCH;
        while (in.hasMore()) {
          if (in.unsigned() == JOB) {
            sink.job(readCharge(in));
          } else {
            Charge.Stretch stretch = readStretch(in, last);
            Arrays.setAll(cores, unused -> in.unsigned());
            sink.machine(stretch, cores);
            first = Timestamp.min(first, stretch.from());
            last = stretch.to();
          }
        }
      }
    }
    return first;
  }

  private static Charge readCharge(Decoder in) {
    return new Charge(
        in.unsigned(),
        null,
        in.text(),
        in.text(),
        in.optional(Decoder::duration),
        in.list(from -> readStretch(from, Timestamp.EPOCH)),
        1,
        in.time(),
        JobResult.valueOf(in.text()),
        new JobSize(in.unsignedInt(), in.unsigned(), in.unsigned(), in.unsigned()),
        in.list(from -> new HostUse(from.text(), from.unsignedInt(), from.unsignedInt())),
        in.real(),
        in.real());
  }

  private static Charge.Stretch readStretch(Decoder in, Timestamp after) {
    Timestamp from = new Timestamp(after.micros() + in.signed());
    return new Charge.Stretch(from, new Timestamp(from.micros() + in.signed()));
  }

  private static final class BlockWriter implements UsageSink {
    private final DataOutputStream file;
    private final Encoder out = new Encoder(2 * BLOCK_BYTES);
    private Timestamp last = Timestamp.EPOCH;

    BlockWriter(DataOutputStream file) {
      this.file = file;
    }

    @Override
    public void job(Charge job) {
      out.unsigned(JOB)
          .unsigned(job.userid())
          .text(job.bank())
          .text(job.queue())
          .optional(job.waited(), Encoder::duration)
          .list(job.stretches(), (to, stretch) -> write(stretch, Timestamp.EPOCH))
          .time(job.ended())
          .text(requireNonNull(job.result()).name())
          .unsigned(job.size().nodes())
          .unsigned(job.size().cores())
          .unsigned(job.size().gpus())
          .unsigned(job.size().memoryBytes())
          .list(
              job.hosts(),
              (to, use) ->
                  to.text(use.host()).unsigned((long) use.cores()).unsigned((long) use.gpus()))
          .real(job.cpuSeconds())
          .real(job.memoryFilled());
      endBlockIfFull();
    }

    @Override
    public void machine(Charge.Stretch stretch, long[] cores) {
      out.unsigned(MACHINE);
      write(stretch, last);
      Arrays.stream(cores).forEach(out::unsigned);
      last = stretch.to();
      endBlockIfFull();
    }

    private void write(Charge.Stretch stretch, Timestamp after) {
      out.signed(stretch.from().micros() - after.micros())
          .signed(stretch.to().micros() - stretch.from().micros());
    }

    private void endBlockIfFull() {
      if (out.size() >= BLOCK_BYTES) {
        endBlock();
      }
    }

    void endBlock() {
      try {
        file.write(VERSION);
        file.writeInt(out.size());
        file.write(out.toByteArray());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      out.truncate(0);
      last = Timestamp.EPOCH;
    }
  }
}
