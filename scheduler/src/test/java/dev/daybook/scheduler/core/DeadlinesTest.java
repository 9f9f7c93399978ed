package dev.daybook.scheduler.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.fake.FakeLog;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DeadlinesTest {
  @Test
  void keysComeDueByTimeAndThenInTheOrderInWhichTheyWereSet() {
    Deadlines<Integer> deadlines =
        new Deadlines<>(new Ledger(new State(), new FakeLog(), new Gate(), 0, false));
    Map<Integer, Timestamp> inOrderSet = new LinkedHashMap<>();
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      for (int change = 0; change < 10; change++) {
        int key = random.nextInt(30);
        inOrderSet.remove(key);
        if (random.nextInt(3) == 0) {
          deadlines.clear(key);
        } else {
          Timestamp time = new Timestamp(random.nextInt(8));
          deadlines.set(key, time);
          inOrderSet.put(key, time);
        }
        assertThat(deadlines.earliest())
            .isEqualTo(inOrderSet.values().stream().reduce(Timestamp.NEVER, Timestamp::min));
      }
      Timestamp now = new Timestamp(random.nextInt(8));
      List<Integer> due =
          inOrderSet.entrySet().stream()
              .filter(set -> !set.getValue().isAfter(now))
              .sorted(Map.Entry.comparingByValue())
              .map(Map.Entry::getKey)
              .toList();
      List<Integer> drained = new ArrayList<>();
      deadlines.drain(now, drained::add);
      assertThat(drained).isEqualTo(due);
      due.forEach(inOrderSet::remove);
    }
  }
}
