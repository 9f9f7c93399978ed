package dev.daybook.bench.table;

import dev.daybook.bench.micro.Micro;
import java.io.IOException;

/** The rows that JMH measures, with no daemon. */
final class InnerLoops {
  private InnerLoops() {}

  static void appends(Trial trial) throws IOException {
    Micro.AppendRates rates = Micro.appends(false);
    trial.record(Measure.APPENDS, rates.journal().median());
    trial.record(Measure.APPENDS_OVER_FILE, rates.journal().median() / rates.plainFile().median());
  }

  static void replay(Trial trial) throws IOException {
    trial.record(Measure.REPLAY, Micro.replay(Micro.REPLAYED_JOBS, false).median());
  }
}
