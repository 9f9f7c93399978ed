package dev.daybook.scheduler.fake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import java.util.List;
import org.assertj.core.api.AbstractAssert;

/** What tests say about a job. */
public final class JobAssert extends AbstractAssert<JobAssert, Job> {
  JobAssert(Job job) {
    super(job, JobAssert.class);
  }

  public JobAssert isAt(JobState state) {
    assertThat(actual.state()).as("the state after %s", events()).isEqualTo(state);
    return this;
  }

  public JobAssert waits() {
    return isAt(JobState.SCHED);
  }

  public JobAssert runs() {
    return isAt(JobState.RUN);
  }

  public JobAssert runsOn(String nodelist) {
    runs();
    assertThat(actual.resources().nodelist()).isEqualTo(nodelist);
    return this;
  }

  public JobAssert has(String resourceSummary) {
    assertThat(actual.resources().summary()).isEqualTo(resourceSummary);
    return this;
  }

  /** Counted from the start of the test. */
  public JobAssert startedAt(long seconds) {
    assertThat(actual.entered(JobState.RUN)).isEqualTo(FakeClock.at(seconds));
    return this;
  }

  public JobAssert isExpectedAt(long seconds) {
    assertThat(actual.estimate()).isEqualTo(FakeClock.at(seconds));
    return this;
  }

  public JobAssert hasNoEstimate() {
    assertThat(actual.estimate()).isEqualTo(Timestamp.NEVER);
    return this;
  }

  public JobAssert ended(JobResult result) {
    assertThat(actual.result()).as("the result of %s", events()).isEqualTo(result);
    return this;
  }

  public JobAssert failedWith(String type, String note) {
    ended(JobResult.FAILED);
    assertThat(actual.worstException().exceptionType()).isEqualTo(type);
    assertThat(actual.worstException().note()).contains(note);
    return this;
  }

  public JobAssert logged(String names) {
    assertThat(String.join(" ", events())).isEqualTo(names);
    return this;
  }

  public JobAssert logged(int times, String name) {
    assertThat(events()).filteredOn(name::equals).hasSize(times);
    return this;
  }

  private List<String> events() {
    return actual.eventlog().stream().map(logged -> logged.event().eventName()).toList();
  }
}
