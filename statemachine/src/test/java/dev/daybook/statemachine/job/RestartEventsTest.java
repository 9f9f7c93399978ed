package dev.daybook.statemachine.job;

import static dev.daybook.statemachine.event.JobEvent.Plain.FLUX_RESTART;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.Samples;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RestartEventsTest {
  private long micros = Samples.TIME.micros();

  @Test
  void anEventlogHasEveryRestartInItsPlaceAlsoAfterASnapshot() {
    Random random = new Random(1);
    Job job = queued(1);
    List<Job.Logged> expected = new ArrayList<>(job.eventlog());
    for (int step = 0; step < 600; step++) {
      JobEvent event =
          random.nextInt(12) == 0
              ? new JobEvent.Memo("{}")
              : job.state() == JobState.SCHED
                  ? FLUX_RESTART
                  : new JobEvent.Priority(random.nextInt(2) * 300L);
      Timestamp time = later();
      job = JobMachine.apply(job, time, event);
      expected.add(new Job.Logged(time, event));

      Job restored = read(write(List.of(job))).get(0);
      assertThat(job.eventlog()).isEqualTo(expected).isEqualTo(restored.eventlog());
      assertThat(restored.state()).isEqualTo(job.state());
      assertThat(restored.priority()).isEqualTo(job.priority());
      job = random.nextBoolean() ? job : restored;
    }
  }

  @Test
  void fiftyRestartsOfAThousandJobsAreKeptOnce() {
    List<Job> once = restart(IntStream.range(0, 1000).mapToObj(this::queued).toList());
    List<Job> often = Stream.iterate(once, this::restart).skip(49).findFirst().orElseThrow();

    assertThat(write(often).length - write(once).length).isLessThan(1000);
    assertThat(often.stream().map(job -> job.restarts).distinct()).hasSize(1);
    assertThat(read(write(often)).stream().map(job -> job.restarts).distinct()).hasSize(1);
    assertThat(read(write(often)).get(999).eventlog()).isEqualTo(often.get(999).eventlog());
  }

  @Test
  void equalJobsGiveEqualBytesWhetherOrNotTheyShareTheirRestarts() {
    List<Job> jobs = List.of(queued(1), queued(2));
    long start = micros;
    List<Job> together = restart(restart(jobs));
    List<Job> apart = new ArrayList<>();
    for (Job job : jobs) {
      restart(List.of(queued(3)));
      micros = start;
      apart.addAll(restart(restart(List.of(job))));
    }

    assertThat(apart.get(0).restarts).isNotSameAs(apart.get(1).restarts);
    assertThat(write(apart)).isEqualTo(write(together));
  }

  @Test
  void restartsThatAnOlderSnapshotPackedIntoTheEventlogAreTakenOutOfIt() {
    Job queued = queued(1);
    Job job = restart(restart(List.of(queued))).get(0);
    Job packed = queued.copy();
    job.restarts.forEach(
        (time, event) -> {
          packed.eventlog = packed.eventlog.append(packed.lastLogged, time, event);
          packed.lastLogged = time;
        });

    assertThat(write(read(write(List.of(packed))))).isEqualTo(write(List.of(job)));
  }

  @Test
  void jobsThatWentThroughTheSameEventsShareALogAndKeepWhatIsTheirOwn() {
    JobEvent.Submit usual = Samples.submit(false);
    var named = new JobEvent.Submit(7, usual.urgency(), 0, usual.jobspec(), "other", 3, null);
    var urgent = new JobEvent.Submit(7, 30, 0, usual.jobspec(), "other", 4, null);
    Job held = JobMachine.apply(queued(5, urgent), Samples.TIME, new JobEvent.Urgency(0, 7));
    Job late = JobMachine.apply(queued(6, urgent), later(), new JobEvent.Urgency(0, 7));
    List<Job> jobs =
        List.of(
            queued(1),
            queued(2, named),
            restart(List.of(queued(3, named))).get(0),
            queued(4, urgent),
            held,
            late);
    List<Job> restored = read(write(jobs));

    assertThat(jobs.get(1).eventlog).isSameAs(jobs.get(0).eventlog);
    assertThat(restored.get(1).eventlog).isSameAs(restored.get(0).eventlog);
    assertThat(late.eventlog()).isNotEqualTo(held.eventlog());
    assertThat(restored)
        .zipSatisfy(
            jobs,
            (copy, job) -> {
              assertThat(copy.id()).isEqualTo(job.id());
              assertThat(copy.urgency()).isEqualTo(job.urgency());
              assertThat(copy.eventlog()).isEqualTo(job.eventlog());
            });
  }

  private Job queued(int id) {
    return queued(id, Samples.submit(false));
  }

  private Job queued(int id, JobEvent.Submit submit) {
    Job job = JobMachine.create(new JobId(id), Samples.TIME, submit);
    for (JobEvent event :
        List.of(JobEvent.Plain.VALIDATE, JobEvent.Plain.DEPEND, new JobEvent.Priority(16))) {
      job = JobMachine.apply(job, Samples.TIME, event);
    }
    return job;
  }

  private List<Job> restart(List<Job> jobs) {
    return post(post(jobs, FLUX_RESTART), new JobEvent.Priority(16));
  }

  private List<Job> post(List<Job> jobs, JobEvent event) {
    Timestamp time = later();
    return jobs.stream().map(job -> JobMachine.apply(job, time, event)).toList();
  }

  private Timestamp later() {
    micros += 1000;
    return new Timestamp(micros);
  }

  private static byte[] write(List<Job> jobs) {
    Encoder out = new Encoder(64);
    JobCodec codec = new JobCodec();
    jobs.forEach(job -> codec.write(out, job));
    return out.toByteArray();
  }

  private static List<Job> read(byte[] chunk) {
    List<Job> jobs = new ArrayList<>();
    JobCodec codec = new JobCodec();
    for (Decoder in = new Decoder(chunk); in.hasMore(); ) {
      jobs.add(codec.read(in));
    }
    return jobs;
  }
}
