package dev.daybook.replay.why;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.replay.rebuild.Histories;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaExplanationTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "policy.limits.per-user.ncores = 3 | its user may have 3 core(s) in its queue (per-user.ncores)",
        "policy.limits.per-user.ngpus = 2 | its user may have 2 GPU(s) in its queue (per-user.ngpus)",
        "priority.banks.a = { users = { 0 = 1 }, limits.ncores = 2 } | bank a may have 2 core(s) (limits.ncores)",
        "priority.banks.a = { users = { 0 = 1 }, limits.nnodes = 1 } | bank a may have 1 node(s) (limits.nnodes)",
        "priority.banks.a.users.0.limits.running-jobs = 1 | its user may have 1 running job(s) in bank a (per-user.running-jobs)"
      })
  void whyNamesTheLimitAndTheJobsThatFillIt(String limit, String words) throws IOException {
    Cluster cluster = new Cluster(limit + "\n" + Cluster.nodesOf(2, 2) + "gpus = '0-1'\n");
    JobId running = cluster.submit(Spec.cores(2).gpus(1));
    JobId waiting = cluster.submit(Spec.cores(2).gpus(1));
    History history = Histories.of(cluster.log);

    Reason reason =
        Explanation.of(history, history.at(Until.END), cluster.job(waiting), FakeClock.at(60))
            .intervals()
            .get(0)
            .reason();

    assertThat(reason.cause()).isEqualTo(Cause.LIMIT);
    assertThat(reason.describe()).isEqualTo(words + ", and is running " + running.f58Plain());
  }
}
