package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.scheduler.fake.Spec.slots;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_DISABLE;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_ENABLE;
import static dev.daybook.statemachine.job.JobResult.CANCELED;
import static dev.daybook.statemachine.job.JobResult.COMPLETED;
import static dev.daybook.statemachine.job.JobResult.FAILED;
import static dev.daybook.statemachine.job.JobResult.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.Raise;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.command.Signal;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LifecycleTest {
  private final Cluster cluster = new Cluster(nodesOf(2, 4));

  @Test
  void aJobGoesThroughFluxsEventsInFluxsOrder() {
    JobId job = cluster.submit(cores(2));
    cluster.exit(job, 0);

    cluster
        .check(job)
        .ended(COMPLETED)
        .logged("submit validate depend priority alloc start finish release free clean");
  }

  @Test
  void nothingIsAnsweredOrStartedBeforeItIsDurable() {
    var reply = new CompletableFuture<Job>();
    cluster.engine().execute(cores(1).toCommand(), reply);
    long submitted = cluster.log.lastSeq();
    cluster.engine().step();
    cluster.engine().committed(submitted - 1);
    assertThat(reply).isNotDone();

    cluster.engine().committed(submitted);
    assertThat(reply).isDone();
    assertThat(cluster.executor.running()).isEmpty();

    cluster.engine().committed(cluster.log.lastSeq());
    assertThat(cluster.executor.running()).containsExactly(reply.join().id());
  }

  @Test
  void submissionsInARowShareARecordThatARefusalDoesNotSpoil() {
    long before = cluster.log.lastSeq();
    var first = new CompletableFuture<Job>();
    var refused = new CompletableFuture<Job>();
    var last = new CompletableFuture<Job>();
    var seen = new CompletableFuture<Long>();
    cluster.engine().submit(cores(1).toCommand(), first);
    cluster.engine().submit(nodes(3).toCommand(), refused);
    cluster.engine().submit(cores(1).toCommand(), last);
    cluster.engine().ask(EngineView::lastSeq, seen);

    cluster.engine().committed(before);
    assertThat(List.of(first, refused, last, seen)).noneMatch(CompletableFuture::isDone);
    cluster.engine().committed(before + 1);
    assertThat(seen).isCompletedWithValue(before + 1);
    assertThat(refused).isCompletedExceptionally();
    assertThat(last.join().id()).isGreaterThan(first.join().id());
  }

  @Test
  void cancellingARunningJobEndsItsProcessesAndFreesItsNodes() {
    JobId first = cluster.submit(nodes(2));
    JobId second = cluster.submit(nodes(2));

    cluster.cancel(first);

    cluster.check(first).ended(CANCELED);
    assertThat(cluster.executor.running()).containsExactly(second);
    assertThatThrownBy(() -> cluster.cancel(first)).hasMessage("job is inactive");
  }

  @Test
  void aMildExceptionChangesNothing() {
    JobId job = cluster.submit(cores(1));
    cluster.run(new Raise(Cluster.OWNER, job, "slow", 5, "noted"));
    cluster.check(job).runs();

    cluster.exit(job, 0);
    cluster.check(job).ended(COMPLETED);
  }

  @Test
  void aJobIsEndedAtItsTimeLimit() {
    JobId real = cluster.submit(cores(1).limit(60));
    JobId simulated = cluster.submit(cores(1).limit(60).simulated(61));
    JobId justInTime = cluster.submit(cores(1).limit(60).simulated(60));

    cluster.advance(59);
    cluster.check(real).runs();
    cluster.advance(1);

    cluster.check(real).ended(TIMEOUT);
    cluster.check(simulated).ended(TIMEOUT);
    cluster.check(justInTime).ended(COMPLETED);
  }

  @Test
  void higherUrgencyGoesFirstAndAHeldJobNever() {
    JobId blocker = cluster.submit(nodes(2));
    JobId held = cluster.submit(nodes(2).urgency(0));
    JobId plain = cluster.submit(nodes(2));
    JobId urgent = cluster.submit(nodes(2));
    cluster.urgency(urgent, 31);
    assertThat(cluster.job(urgent).priority()).hasValue(4294967295L);

    cluster.exit(blocker, 0);
    cluster.exit(urgent, 0);
    cluster.exit(plain, 0);
    cluster.check(held).waits();

    cluster.urgency(held, 16);
    cluster.check(held).logged("submit validate depend priority urgency priority alloc start");
    assertThatThrownBy(() -> cluster.urgency(held, 3))
        .hasMessageContaining("once resources are allocated");
  }

  @Test
  void aGuestMayNotRaiseUrgencyOrTouchAnothersJob() {
    JobId owners = cluster.submit(cores(1));

    assertThatThrownBy(() -> cluster.submit(cores(1).by(7).urgency(17)))
        .hasMessageContaining("urgency <= default");
    assertThatThrownBy(() -> cluster.run(new Raise(new Caller(7, false), owners, "cancel", 0, "")))
        .hasMessageContaining("their own jobs");
  }

  @Test
  void tooMuchMemoryIsRefusedWithTheMostThatANodeHas() {
    Cluster sized = new Cluster(Cluster.nodesOf(2, 4) + "memory = '24000M'\n");

    assertThatThrownBy(() -> sized.submit(cores(1).gigabytes(64)))
        .hasMessageEndingWith(
            "it asks for 64G of memory for each task, but the most that a node offers it is 24000M");
  }

  @Test
  void aRefusedJobNeverReachesTheJournal() {
    long before = cluster.log.lastSeq();

    assertThatThrownBy(() -> cluster.submit(nodes(3)))
        .hasMessageContaining("asks for 3 nodes with 1 core each")
        .hasMessageContaining("room for 2");
    assertThatThrownBy(() -> cluster.submit(slots(1, 5)))
        .hasMessageContaining("5 cores for each task, but the most that a node offers it is");
    assertThatThrownBy(() -> cluster.submit(cores(1).gpus(1)))
        .hasMessageContaining("1 GPU for each task, but no node that it may use offers any");
    assertThatThrownBy(() -> cluster.submit(cores(1).requires("ssd")))
        .hasMessageContaining("no node matches");
    assertThatThrownBy(() -> cluster.submit(cores(1).queue("nosuch")))
        .hasMessageContaining("not a valid queue");

    assertThat(cluster.log.lastSeq()).isEqualTo(before);
  }

  @Test
  void aDisabledQueueRefusesWithTheReason() {
    cluster.queues(QUEUE_DISABLE);
    cluster.restart();
    assertThatThrownBy(() -> cluster.submit(cores(1)))
        .hasMessage("job submission is disabled: test");

    cluster.queues(QUEUE_ENABLE);
    cluster.check(cluster.submit(cores(1))).runs();
  }

  @Test
  void reportsThatComeLateOrTwiceAreHarmless() {
    JobId job = cluster.submit(cores(1));
    cluster.report(new Report.Started(job));
    cluster.exit(job, 3);
    cluster.report(new Report.Ended(job, OptionalInt.of(0)));
    cluster.report(new Report.Failed(job, "exec", "late"));

    cluster.check(job).ended(FAILED).logged(1, "start").logged(1, "finish").logged(0, "exception");
  }

  @Test
  void aSignalReachesOnlyARunningJob() {
    JobId running = cluster.submit(nodes(2));
    JobId pending = cluster.submit(nodes(2));

    cluster.run(new Signal(Cluster.OWNER, running, 10));

    assertThat(cluster.executor.signals()).containsExactly(running + ":10");
    assertThatThrownBy(() -> cluster.run(new Signal(Cluster.OWNER, pending, 10)))
        .hasMessage("job is not running");
  }

  @Test
  void aQueryThatFailsTellsOnlyItsCaller() {
    var answer = new CompletableFuture<Job>();
    cluster.engine().ask(view -> view.state().job(new JobId(99)), answer);

    cluster.check(cluster.submit(cores(1))).runs();
    assertThatThrownBy(() -> answer.getNow(null)).hasCauseInstanceOf(NullPointerException.class);
  }
}
