package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.execution.ScriptFailure;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.resource.NodeState;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptFailuresTest {
  private static final String PROLOG =
      "[job-manager.prolog]\ncommand = [\"p\"]\ntimeout = \"1m\"\nper-rank = true\n";
  private static final String CANCELS = PROLOG + "cancel-on-exception = true\n";

  @Test
  void onlyTheRanksThatFailedAreDrainedInFluxsWords() {
    Cluster cluster = new Cluster(PROLOG + nodesOf(5, 1));
    JobId job = cluster.submit(nodes(5));
    cluster.advance(60);

    cluster.report(failed(job, exited("1-2", 3), terminated("4")));

    cluster
        .check(job)
        .failedWith(
            "prolog",
            "(ranks 1-2); timed out on " + cluster.state().resources().nodelist(IdSet.of(4)));
    assertThat(drained(cluster)).isEqualTo("1-2,4");
    assertThat(reason(cluster, 1)).isEqualTo("prolog failed for job " + job.f58Plain());
    cluster.check(job).failedWith("prolog", "prolog exited with code=3 on n[1-2]");
    assertThat(reason(cluster, 4)).isEqualTo("prolog timed out for job " + job.f58Plain());
  }

  @Test
  void aCancelledJobWaitsForItsPrologByDefault() {
    Cluster cluster = new Cluster(PROLOG + nodesOf(1, 1));
    cluster.cancel(cluster.submit(nodes(1)));

    assertThat(cluster.plugins.killed).isEmpty();
  }

  @Test
  void cancelOnExceptionEndsThePrologAndDrainsOnlyWhereItFailedByItself() {
    Cluster cluster = new Cluster(CANCELS + nodesOf(3, 1));
    JobId job = cluster.submit(nodes(3));
    cluster.cancel(job);
    assertThat(cluster.plugins.killed).hasSize(1);
    cluster.restart();
    assertThat(cluster.plugins.killed).hasSize(2);

    cluster.report(failed(job, terminated("0-1"), exited("2", 1)));

    cluster.check(job).ended(JobResult.CANCELED);
    assertThat(drained(cluster)).isEqualTo("2");
  }

  @Test
  void aCancelledPrologThatRanOnceDrainsNothing() {
    Cluster cluster = new Cluster(CANCELS + nodesOf(2, 1));
    JobId job = cluster.submit(nodes(2));
    cluster.cancel(job);

    cluster.report(cluster.plugins.scripts.remove().exit(143));

    cluster.check(job).ended(JobResult.CANCELED);
    assertThat(drained(cluster)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          prolog = { per-rank = true }                               | no command specified
          prolog = { command = ["p"], kill-timeout = 0 }             | prolog.kill-timeout
          prolog = { command = ["p"], per-rank = "yes" }             | prolog.per-rank
          """)
  void keysThatCannotWorkAreRefused(String line, String message) {
    assertThatThrownBy(() -> new Cluster("[job-manager]\n" + line + "\n" + nodesOf(1, 1)))
        .hasMessageContaining(message);
  }

  private static Report failed(JobId job, ScriptFailure... failures) {
    return new Report.ScriptEnded(job, SiteScript.PROLOG, 1 << 8, "", List.of(failures));
  }

  private static ScriptFailure exited(String ranks, int code) {
    return new ScriptFailure(IdSet.parse(ranks), code << 8, "", ScriptFailure.Ending.BY_ITSELF);
  }

  private static ScriptFailure terminated(String ranks) {
    return new ScriptFailure(
        IdSet.parse(ranks), 143 << 8, "it was terminated", ScriptFailure.Ending.TERMINATED);
  }

  private static String drained(Cluster cluster) {
    return cluster.state().resources().ranksIn(NodeState.DRAINED).toString();
  }

  private static String reason(Cluster cluster, int rank) {
    return cluster.state().resources().node(rank).status().drained().reason();
  }
}
