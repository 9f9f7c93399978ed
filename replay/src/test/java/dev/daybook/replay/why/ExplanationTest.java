package dev.daybook.replay.why;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.statemachine.event.ClusterEventType.DOWN;
import static dev.daybook.statemachine.event.ClusterEventType.DRAIN;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_START;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_STOP;
import static dev.daybook.statemachine.event.ClusterEventType.UNDRAIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.replay.rebuild.Histories;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.command.Reserve;
import dev.daybook.scheduler.command.Update;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ExplanationTest {
  private Cluster cluster = new Cluster(nodesOf(2, 1));

  @Test
  void aWaitIsSplitByItsCausesWithNoGap() throws IOException {
    JobId first = cluster.submit(nodes(1));
    JobId job = cluster.submit(nodes(2).depends("afterok", first).urgency(0));
    cluster.advance(10);
    cluster.exit(first, 0);
    JobId blocker = cluster.submit(nodes(1));
    cluster.advance(10);
    cluster.queues(QUEUE_STOP);
    cluster.urgency(job, 16);
    cluster.advance(10);
    cluster.nodes(DRAIN, "n1");
    cluster.queues(QUEUE_START);
    cluster.advance(10);
    cluster.nodes(UNDRAIN, "n1");
    cluster.advance(10);
    cluster.crashFor(10);
    cluster.advance(10);
    cluster.exit(blocker, 0);

    assertThat(story(job))
        .containsExactly(
            "0-10 dependency: after-success=" + first,
            "10-20 held: held by user root",
            "20-30 queue-stopped: stopped by user root: test",
            "30-40 nodes-unavailable: n1 drained (test)",
            "40-50 resources-busy: what it needs is held by " + blocker.f58Plain(),
            "50-60 backend-down: the backend was not running",
            "60-70 resources-busy: what it needs is held by " + blocker.f58Plain());
    assertThat(explain(job).toJson().get("waited").asDouble()).isEqualTo(70);
  }

  @Test
  void aMomentOfHandlingThatIsTheWholeWaitHasAKnownCause() {
    JobWait wait = new JobWait(FakeClock.START);
    wait.note(FakeClock.START, new Reason(Cause.UNKNOWN, "there was room for it"));

    assertThat(wait.until(FakeClock.START.plus(Duration.ofMillis(3))))
        .extracting(interval -> interval.reason().cause())
        .containsExactly(Cause.PRIORITY);
    assertThat(wait.until(FakeClock.at(3)))
        .extracting(interval -> interval.reason().cause())
        .containsExactly(Cause.UNKNOWN);
  }

  @Test
  void aLimitOfNoRunningJobsKeepsEveryJobWaiting() throws IOException {
    JobId job = cluster.submit(nodes(1).urgency(0));
    cluster.restart("[policy.limits.per-user]\nrunning-jobs = 0\n" + nodesOf(2, 1));
    cluster.urgency(job, 31);
    cluster.advance(5);

    assertThat(story(job))
        .containsExactly(
            "0-5 limit: its user may have 0 running job(s) in its queue (per-user.running-jobs)");
  }

  @Test
  void theSameRefusalOverAndOverIsOneInterval() {
    JobWait wait = new JobWait(FakeClock.START);
    Reason refused = new Reason(Cause.RUN_HOOK, "refused: over budget");
    for (int second = 0; second < 5; second++) {
      wait.note(FakeClock.at(second), JobWait.HOOK_CALL);
      wait.note(FakeClock.at(second).plus(Duration.ofMillis(30)), refused);
    }

    assertThat(wait.until(FakeClock.at(5)))
        .containsExactly(new Interval(FakeClock.START, FakeClock.at(5), refused));
  }

  @Test
  void aJobThatFitsIsToldWhomTheRoomIsKeptFor() throws IOException {
    cluster.submit(nodes(1).limit(100));
    JobId wide = cluster.submit(nodes(2));
    JobId job = cluster.submit(nodes(1));
    cluster.advance(5);

    assertThat(story(job))
        .containsExactly(
            "0-5 behind-higher-priority: there is room, but it is kept for " + wide.f58Plain());
  }

  @Test
  void limitsWindowsPluginsAndHooksAreNamed() throws IOException {
    cluster =
        new Cluster(
            "[priority]\ntype = 'command'\ncommand = ['p']\n[dispatch]\nhook = ['h']\n[policy]\nlimits.per-user.running-jobs = 1\n"
                + nodesOf(2, 1));
    JobId first = cluster.submit(nodes(1).urgency(31));
    cluster.report(cluster.plugins.hookCalls.remove().accept());
    JobId job = cluster.submit(nodes(1));
    cluster.advance(10);
    cluster.report(new Report.Priority(job, 1));
    cluster.advance(10);
    cluster.run(
        new Reserve(
            Cluster.OWNER, "fans", "all", FakeClock.at(25), FakeClock.at(30), List.of(), ""));
    cluster.exit(first, 0);
    cluster.advance(12);
    cluster.report(cluster.plugins.hookCalls.remove().refuse("over budget"));
    cluster.advance(1);

    assertThat(story(job))
        .containsExactly(
            "0-10 priority: waiting for its priority to be worked out",
            "10-20 limit: its user may have 1 running job(s) in its queue (per-user.running-jobs), and is running "
                + first.f58Plain(),
            "20-30 reservation: it would run into fans",
            "30-32 run-hook: waiting for the run hook's answer",
            "32-33 run-hook: refused: over budget");
  }

  @Test
  void aFailureIsFollowedThroughDependenciesToTheNodeEventBehindIt() throws IOException {
    JobId first = cluster.submit(nodes(1));
    JobId unrelated = cluster.submit(nodes(1));
    JobId second =
        cluster.submit(nodes(1).depends("afterany", unrelated).depends("afterok", first));
    JobId third = cluster.submit(nodes(1).depends("afterok", second));
    cluster.advance(10);
    cluster.nodes(DOWN, "n0");

    RootCause cause = explain(third).rootCause();

    assertThat(cause.chain()).extracting(Job::id).containsExactly(third, second, first);
    assertThat(cause.failure()).startsWith("node-failure");
    assertThat(cause.nodeEvent().event().nodelist()).isEqualTo("n0");
  }

  @Test
  void aPlainFailureHasNoNodeEventAndASuccessNoRootCause() throws IOException {
    JobId failed = cluster.submit(nodes(1));
    JobId fine = cluster.submit(nodes(1));
    cluster.exit(fine, 0);
    cluster.nodes(DOWN, "n1");
    cluster.exit(failed, 3);

    assertThat(explain(failed).rootCause().failure()).isEqualTo("exit code 3");
    assertThat(explain(failed).rootCause().nodeEvent()).isNull();
    assertThat(explain(fine).rootCause()).isNull();
  }

  @Test
  void aJobThatWaitsForTheHookCountsAgainstItsUsersLimit() throws IOException {
    cluster =
        new Cluster(
            "[dispatch]\nhook = ['slow']\n[policy.limits.per-user]\nrunning-jobs = 1\n"
                + nodesOf(2, 1));
    JobId first = cluster.submit(nodes(1));
    JobId second = cluster.submit(nodes(1));
    cluster.advance(5);

    assertThat(story(second))
        .containsExactly(
            "0-5 limit: its user may have 1 running job(s) in its queue (per-user.running-jobs), and is running "
                + first.f58Plain());
  }

  @Test
  void aRefusedArrayIsNotBlamedOnceTheHookIsGone() throws IOException {
    cluster = new Cluster("[dispatch]\nhook = ['h']\n" + nodesOf(1, 1));
    List<JobId> array =
        IntStream.range(0, 3)
            .mapToObj(
                index ->
                    cluster.submit(
                        nodes(1).with("array", Json.object().put("id", "a").put("index", index))))
            .toList();
    cluster.report(cluster.plugins.hookCalls.removeLast().refuse("no"));
    cluster.reload(nodesOf(1, 1), false);
    cluster.advance(5);

    assertThat(story(array.get(2))).singleElement().asString().contains("resources-busy");
  }

  @Test
  void aJobThatIsNotBookedIsToldWhenItShouldStart() throws IOException {
    List<JobId> jobs =
        IntStream.range(0, 4).mapToObj(index -> cluster.submit(nodes(2).limit(600))).toList();
    JobId dependent = cluster.submit(nodes(1).depends("afterok", jobs.get(3)));

    cluster.check(jobs.get(3)).hasNoEstimate();
    assertThat(explain(jobs.get(3)).outlook().start()).isEqualTo(FakeClock.at(1800));
    assertThat(explain(dependent).outlook().start()).isEqualTo(FakeClock.at(2400));
  }

  @Test
  void aReservationThatMovesTheEstimateIsNamedWithTheLimitThatAvoidsIt() throws IOException {
    cluster.submit(nodes(2).limit(1800));
    JobId job = cluster.submit(nodes(2).limit(7200));
    cluster.run(
        new Reserve(
            Cluster.OWNER, "bios", "all", FakeClock.at(3600), FakeClock.at(7200), List.of(), ""));

    Outlook outlook = explain(job).outlook();

    assertThat(outlook.start()).isEqualTo(FakeClock.at(7200));
    assertThat(outlook.advice().get(0)).contains("reservation bios delays it by 90m", "-t 29m");
    cluster.run(
        new Update(Cluster.OWNER, job, Json.object().put("attributes.system.duration", 29 * 60)));
    cluster.check(job).isExpectedAt(1800);
  }

  @Test
  void aJobWithNoLimitIsToldThatOneWouldStartItBeforeAFarWindow() throws IOException {
    cluster.run(
        new Reserve(
            Cluster.OWNER,
            "far",
            "all",
            FakeClock.at(30 * 86_400),
            FakeClock.at(31 * 86_400),
            List.of(),
            ""));

    assertThat(explain(cluster.submit(nodes(1))).outlook().advice())
        .singleElement()
        .asString()
        .contains("by 31d", "-t 719h");
  }

  @Test
  void aNodeThatGoesDownAfterAJobHasFailedIsNotItsCause() throws IOException {
    JobId job = cluster.submit(nodes(1));
    cluster.report(new Report.Failed(job, "exec", "cannot enter the working directory on n0"));
    cluster.advance(4);
    cluster.nodes(DOWN, "n0");

    assertThat(explain(job).rootCause().nodeEvent()).isNull();
  }

  private Explanation explain(JobId id) throws IOException {
    History history =
        Histories.of(
            LongStream.rangeClosed(1, cluster.log.lastSeq())
                .mapToObj(cluster.log::transaction)
                .toList());
    History.Scene scene = history.at(Until.END);
    return Explanation.of(history, scene, scene.find(id).orElseThrow(), cluster.clock.wall());
  }

  private List<String> story(JobId id) throws IOException {
    return explain(id).intervals().stream()
        .map(
            interval ->
                FakeClock.START.until(interval.from()).toSeconds()
                    + "-"
                    + FakeClock.START.until(interval.to()).toSeconds()
                    + " "
                    + interval.reason().cause().label()
                    + ": "
                    + interval.reason().describe())
        .toList();
  }
}
