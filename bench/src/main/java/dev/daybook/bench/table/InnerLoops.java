package dev.daybook.bench.table;

import dev.daybook.bench.micro.Micro;
import java.io.IOException;

/** The rows that JMH measures, with no daemon. */
final class InnerLoops {
  private InnerLoops() {}

  static void run(Trial trial) throws IOException {
    Micro.Figures figures = Micro.run(false);
    trial.record(Measure.APPENDS, figures.journalAppends().median());
    trial.record(
        Measure.APPENDS_OVER_FILE,
        figures.journalAppends().median() / figures.plainAppends().median());
    trial.record(
        Measure.HANDED_OVER_FILE,
        figures.handedOverAppends().median() / figures.plainAppends().median());
    trial.record(Measure.REPLAY, figures.replayedEvents().median());
  }
}
