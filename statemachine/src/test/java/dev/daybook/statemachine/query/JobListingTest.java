package dev.daybook.statemachine.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.statemachine.event.Samples;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.JobTable;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobListingTest {
  private final JobTable jobs = new JobTable();

  JobListingTest() {
    List<JobState> states =
        List.of(
            JobState.INACTIVE,
            JobState.INACTIVE,
            JobState.RUN,
            JobState.CLEANUP,
            JobState.DEPEND,
            JobState.SCHED,
            JobState.SCHED);
    for (JobState state : states) {
      jobs.put(Samples.jobIn(state, jobs.size() + 1));
    }
  }

  @Test
  void pendingJobsComeByPriorityThenRunningAndInactiveOnesLatestFirst() {
    assertThat(list("{}", 0)).isEqualTo("6754321");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 7, 100})
  void aLimitKeepsTheStartOfTheListing(int limit) {
    assertThat(list("{}", limit)).isEqualTo("6754321".substring(0, Math.min(7, limit)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    {"states":["pending"]}                         | 675
    {"states":[16,"inactive"]}                     | 321
    {"results":["failed"]}                         | 21
    {"results":["completed"]}                      | ''
    {"userid":[1]}                                 | ''
    {"and":[{"userid":[1000]},{"name":["né"]}]}    | 6754321
    {"not":[{"queue":["batch"]}]}                  | ''
    {"or":[{"states":["depend"]},{"ranks":["2"]}]} | 54321
    {"hostlist":["n[2-9]"]}                        | 4321
    {"hostlist":["n9"]}                            | ''
    {"t_run":[">=1700000003.000001"]}              | 43
    {"t_run":["<1700000003.000001"]}               | 21
    """)
  void aConstraintSelectsItsJobs(String constraint, String ids) {
    assertThat(list(constraint, 0)).isEqualTo(ids);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[]",
        "{\"size\":[1]}",
        "{\"states\":[\"odd\"]}",
        "{\"userid\":[\"me\"]}",
        "{\"t_run\":[\"5\"]}"
      })
  void aWrongConstraintIsRefused(String constraint) {
    assertThatThrownBy(() -> list(constraint, 0))
        .isInstanceOf(FormatException.class)
        .hasMessageStartingWith("constraint: ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    {"userid":[7]}                                       | 7
    {"and":[{"states":[8]},{"and":[{"userid":[-2]}]}]}   | 4294967294
    {"userid":[-1]}                                      |
    {"userid":[7,8]}                                     |
    {"not":[{"userid":[7]}]}                             |
    {"or":[{"userid":[7]},{"states":[8]}]}               |
    """)
  void aListingIsNarrowedToOneUserOnlyIfNoOtherCouldMatch(String constraint, Long userid) {
    assertThat(JobFilter.onlyUser(Json.parse(constraint)))
        .isEqualTo(userid == null ? OptionalLong.empty() : OptionalLong.of(userid));
  }

  /** The ids, of one digit each, run together. */
  private String list(String constraint, int limit) {
    return String.join(
        "",
        JobListing.select(jobs, JobFilter.parse(Json.parse(constraint)), limit).stream()
            .map(job -> Long.toString(job.id().value()))
            .toList());
  }
}
