package dev.daybook.backend.attached.scripts;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.job.Job;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts scripts' output and failures where a Flux site looks for them, in {@code flux dmesg}. */
record ScriptLog(Broker broker, Supplier<DispatchConfig> config) {
  private static final Logger LOG = LoggerFactory.getLogger(ScriptLog.class);

  void output(Job job, SiteScript script, int rank, RemoteExit output) {
    String prefix = prefix(job, script, rank);
    wanted(script, output.stdout()).forEach(line -> broker.log(false, prefix + "stdout: " + line));
    wanted(script, output.stderr()).forEach(line -> broker.log(true, prefix + "stderr: " + line));
  }

  void ended(Job job, SiteScript script, int rank, RemoteExit outcome) {
    String problem = outcome.isRankLost() ? outcome.error() : ScriptOutcome.of(outcome).problem();
    if (!problem.isEmpty()) {
      String line = prefix(job, script, rank) + problem;
      broker.log(true, line);
      LOG.warn("{}", line);
    }
  }

  private static String prefix(Job job, SiteScript script, int rank) {
    String host = job.resources().on(IdSet.of(rank)).nodelist();
    return "%s: %s: %s(rank %d): "
        .formatted(job.id().f58Plain(), script.label(), host.isEmpty() ? "" : host + " ", rank);
  }

  private Stream<String> wanted(SiteScript script, String output) {
    return output
        .lines()
        .filter(line -> script == SiteScript.HOUSEKEEPING || config.get().logs(line))
        .map(line -> line.replaceAll("\\p{Cc}", " "));
  }
}
