package dev.daybook.backend.rpc.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnnotatedEventsTest {
  @Test
  void aLateFinishIsSentWithTheTimeOfTheTrueEnd() {
    Timestamp ended = Timestamp.ofSeconds(8);
    Timestamp recorded = Timestamp.ofSeconds(61);

    List<Job.Logged> sent =
        new AnnotatedEvents()
            .live(new JobId(1), new Job.Logged(recorded, JobEvent.Finish.at(ended, recorded, 0)));

    assertThat(sent).extracting(Job.Logged::time).containsExactly(ended);
  }
}
