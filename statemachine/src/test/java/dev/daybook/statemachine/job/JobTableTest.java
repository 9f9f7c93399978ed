package dev.daybook.statemachine.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.Samples;
import dev.daybook.statemachine.format.JobId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobTableTest {
  private final JobTable table = new JobTable();
  private final TreeMap<Long, Job> model = new TreeMap<>(Long::compareUnsigned);

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void itAgreesWithASortedMapAndItsCutsNeverChange(long seed) {
    Random random = new Random(seed);
    List<JobEvent.Submit> submits = List.of(submitBy(0), submitBy(1000), submitBy(0xFFFF_FFFEL));
    Map<Jobs, List<Job>> cuts = new HashMap<>();
    for (int step = 0; step < 20_000; step++) {
      // Negative ids are the upper half of the unsigned range.
      long id = random.nextBoolean() ? step : random.nextLong(-2000, 2000);
      if (random.nextInt(10) < (step < 10_000 ? 2 : 9) && !model.isEmpty()) {
        long victim = Objects.requireNonNullElse(model.ceilingKey(id), model.firstKey());
        model.remove(victim);
        table.remove(new JobId(victim));
      } else {
        Job job = JobMachine.create(new JobId(id), Samples.TIME, submits.get(random.nextInt(3)));
        model.put(id, job);
        table.put(job);
      }
      assertThat(table.find(new JobId(id))).isSameAs(model.get(id));
      if (step % 500 == 0) {
        cuts.put(table.cut(), List.copyOf(model.values()));
      }
    }
    assertThat(table.descending().toList()).isEqualTo(List.copyOf(model.descendingMap().values()));
    cuts.forEach(
        (cut, jobs) -> {
          assertThat(cut.stream().toList()).isEqualTo(jobs);
          for (JobEvent.Submit submit : submits) {
            assertThat(cut.of(submit.userid()))
                .isEqualTo(jobs.stream().filter(job -> job.userid() == submit.userid()).toList());
          }
          assertThat(cut.size()).isEqualTo(jobs.size());
          assertThat(jobs).allMatch(job -> job.equals(cut.find(job.id())));
        });
  }

  private static JobEvent.Submit submitBy(long userid) {
    return new JobEvent.Submit(userid, 16, 0, Samples.submit(false).jobspec(), null, -1, null);
  }
}
