package dev.daybook.statemachine.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEvent.Plain;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Samples;
import dev.daybook.statemachine.query.JobAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JobMachineTest {
  /** Where an event leads from each state, NEW to INACTIVE, by initial. A dot is a refusal. */
  private static String diagram(JobEventType type) {
    return switch (type) {
      case SUBMIT -> ".......";
      case VALIDATE -> "D......";
      case INVALIDATE, IMPORT -> "N......";
      case DEPENDENCY_ADD, DEPENDENCY_REMOVE -> "ND.....";
      case DEPEND -> ".P.....";
      case PRIORITY -> "..SS...";
      case URGENCY, FLUX_RESTART, JOBSPEC_UPDATE -> "NDPPRC.";
      case ALLOC -> "...R...";
      case PROLOG_START, PROLOG_FINISH, START, DISPLACE, USAGE, RESOURCE_UPDATE, RELEASE ->
          "....RC.";
      case FINISH -> "....CC.";
      case EPILOG_START, EPILOG_FINISH -> "....RC.";
      case FREE -> ".....C.";
      case CLEAN -> ".....I.";
      case ESTIMATE, DISPATCH, DISPATCH_REJECT -> "...S...";
      case PREEMPT, SUSPEND, RESUME_REQUEST, RESUME -> "....R..";
      case REQUEUE -> "N...R..";
      case PURGE -> "......I";
      case EXCEPTION -> "NCCCCC.";
      case SET_FLAGS, MEMO, VOLATILE_MEMO, OTHER -> "NDPSRC.";
    };
  }

  @ParameterizedTest
  @EnumSource(JobEventType.class)
  void everyEventFollowsTheDiagram(JobEventType type) {
    assertThat(outcomes(Samples.of(type))).isEqualTo(diagram(type));
  }

  @Test
  void aMildExceptionLeavesTheStateAlone() {
    assertThat(outcomes(raised("cancel", 1))).isEqualTo("NDPSRC.");
  }

  @Test
  void aDependencyCannotBeRemovedTwice() {
    JobEvent remove = Samples.of(JobEventType.DEPENDENCY_REMOVE);
    Job job = after(JobState.DEPEND, remove);
    assertThatThrownBy(() -> JobMachine.apply(job, Samples.TIME, remove))
        .isInstanceOf(IllegalEventException.class);
  }

  @Test
  void aJobCompletesIfItFinishesWithZeroBeforeAnyFatalException() {
    JobEvent success = new JobEvent.Finish(0);
    assertThat(resultOf(success)).isEqualTo(JobResult.COMPLETED);
    assertThat(resultOf(raised("cancel", 1), success)).isEqualTo(JobResult.COMPLETED);
    assertThat(resultOf(success, raised("timeout", 0), new JobEvent.Finish(14)))
        .isEqualTo(JobResult.COMPLETED);
    assertThat(resultOf(raised("cancel", 0), success)).isEqualTo(JobResult.CANCELED);
  }

  @Test
  void otherwiseTheFirstOfTheWorstExceptionsDecides() {
    JobEvent failure = new JobEvent.Finish(256);
    assertThat(resultOf(failure)).isEqualTo(JobResult.FAILED);
    assertThat(resultOf(raised("cancel", 3), failure)).isEqualTo(JobResult.CANCELED);
    assertThat(resultOf(raised("timeout", 0), raised("cancel", 0))).isEqualTo(JobResult.TIMEOUT);
    assertThat(resultOf(raised("cancel", 1), raised("exec", 0))).isEqualTo(JobResult.FAILED);
  }

  @Test
  void aPriorityIsLoggedOnlyWhenItMovesTheJobToSched() {
    Job job = after(JobState.PRIORITY, new JobEvent.Priority(1), new JobEvent.Priority(2));
    assertThat(job.priority()).hasValue(2);
    assertThat(job.eventlog())
        .map(Job.Logged::event)
        .endsWith(Plain.DEPEND, new JobEvent.Priority(1));
  }

  @Test
  void aRestartDiscardsOnlyAPendingJobsPriority() {
    assertThat(after(JobState.SCHED, Plain.FLUX_RESTART).priority()).isEmpty();
    assertThat(after(JobState.RUN, Plain.FLUX_RESTART).priority()).hasValue(JobEvent.Priority.MAX);
  }

  @Test
  void aLongEventlogKeepsEveryEntryAndItsTime() {
    Random random = new Random(1);
    Job job = Samples.jobIn(JobState.RUN, 1);
    List<Job.Logged> expected = new ArrayList<>(job.eventlog());
    for (int i = 0; i < 200; i++) {
      var logged =
          new Job.Logged(
              Samples.TIME.plus(Duration.ofMillis(random.nextInt())),
              new JobEvent.Other("debug." + "x".repeat(random.nextInt(300)), "{}"));
      Job earlier = job;
      job = JobMachine.apply(job, logged.time(), logged.event());
      assertThat(earlier.eventlog()).isEqualTo(expected);
      expected.add(logged);
    }
    assertThat(job.eventlog()).isEqualTo(expected);
  }

  /** Also checks that the job given is unchanged, whether or not the event is refused. */
  private static String outcomes(JobEvent event) {
    StringBuilder row = new StringBuilder();
    JobAttributes all = new JobAttributes(List.of("all"));
    for (JobState state : JobState.values()) {
      Job job = Samples.jobIn(state, 1);
      try {
        row.append(JobMachine.apply(job, Samples.TIME, event).state().name().charAt(0));
      } catch (IllegalEventException refused) {
        row.append('.');
      }
      assertThat(all.describe(job)).isEqualTo(all.describe(Samples.jobIn(state, 1)));
      assertThat(job.eventlog()).isEqualTo(Samples.jobIn(state, 1).eventlog());
    }
    return row.toString();
  }

  private static Job after(JobState state, JobEvent... events) {
    Job job = Samples.jobIn(state, 1);
    for (JobEvent event : events) {
      job = JobMachine.apply(job, Samples.TIME, event);
    }
    return job;
  }

  private static JobResult resultOf(JobEvent... events) {
    return Objects.requireNonNull(
        JobMachine.apply(after(JobState.RUN, events), Samples.TIME, Plain.CLEAN).result());
  }

  private static JobEvent raised(String type, int severity) {
    return new JobEvent.Raised(type, severity, "", 0);
  }
}
