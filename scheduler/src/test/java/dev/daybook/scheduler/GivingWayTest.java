package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.OWNER;
import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.FakeClock.at;
import static dev.daybook.scheduler.fake.Spec.cores;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.command.AddMemo;
import dev.daybook.scheduler.command.Reserve;
import dev.daybook.scheduler.command.Resume;
import dev.daybook.scheduler.command.Suspend;
import dev.daybook.scheduler.command.Update;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Where preemption and suspension meet ids, limits and maintenance windows. */
class GivingWayTest {

  private static Cluster tiers(String more) {
    return new Cluster(
        nodesOf(1, 2)
            + "[job-manager]\ninactive-num-limit = 0\n[queues.low]\npreempt-mode = 'requeue'\n[queues.high]\ntier = 1\n"
            + more);
  }

  @Test
  void theIdThatWasPrintedStandsForTheJobThatReplacesIt() {
    Cluster cluster = tiers("");
    JobId printed = cluster.submit(cores(2).queue("low"));
    cluster.exit(cluster.submit(cores(2).queue("high")), 0);
    cluster.submit(cores(2).queue("high"));
    JobId latest = cluster.state().latestAttempt(cluster.job(printed)).id();

    cluster.urgency(printed, 3);
    cluster.run(new Update(OWNER, printed, Json.object().put("attributes.system.duration", 60)));
    cluster.run(new AddMemo(OWNER, printed, Json.object().put("a", 1), false));

    cluster
        .check(latest)
        .waits()
        .logged(1, "urgency")
        .logged(1, "jobspec-update")
        .logged(1, "memo");
    cluster.cancel(printed);
    assertThat(cluster.state().jobs().stream().map(Job::queue)).containsExactly("high");
  }

  @Test
  void aVictimThatMustNotRunTwiceIsNotRequeued() {
    Cluster cluster = tiers("");
    cluster.submit(cores(2).queue("low").with("requeue", Json.parse("false")));
    cluster.check(cluster.submit(cores(2).queue("high"))).runs();
    assertThat(cluster.state().jobs().stream().map(Job::queue)).containsExactly("high");
  }

  @Test
  void aUserAtTheirLimitOfNodesPreemptsOnTheOnesThatTheyHave() {
    Cluster cluster = tiers("policy.limits.per-user.nnodes = 1");
    cluster.submit(cores(1).queue("low"));
    cluster.submit(cores(1).queue("high"));

    cluster.check(cluster.submit(cores(1).queue("high"))).runs();
  }

  @Test
  void aResumedJobStaysClearOfAWindowThatItWouldHaveEndedBefore() {
    Cluster cluster = new Cluster(nodesOf(1, 2));
    JobId fitted = cluster.submit(cores(1).limit(100));
    JobId endless = cluster.submit(cores(1));
    cluster.run(new Reserve(OWNER, "bios", "all", at(110), at(200), List.of(), ""));
    List.of(fitted, endless).forEach(job -> cluster.run(new Suspend(OWNER, job)));
    cluster.advance(50);

    List.of(fitted, endless).forEach(job -> cluster.run(new Resume(OWNER, job)));

    assertThat(cluster.job(endless).isSuspended()).isFalse();
    cluster.advance(149);
    assertThat(cluster.job(fitted).isSuspended()).isTrue();
    cluster.advance(1);
    assertThat(cluster.job(fitted).expiration()).isEqualTo(at(300));
  }
}
