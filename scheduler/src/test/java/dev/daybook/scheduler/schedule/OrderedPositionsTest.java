package dev.daybook.scheduler.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderedPositionsTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void itAgreesWithASortedSetAsItGrowsAndEmpties(int priorities) {
    Random random = new Random(priorities);
    QueuePosition first = new QueuePosition(2, 0, 0, 1);
    OrderedPositions line = new OrderedPositions(first);
    NavigableSet<QueuePosition> model = new TreeSet<>();
    model.add(first);

    for (int step = 0; !model.isEmpty(); step++) {
      // Negative ids are the upper half of the unsigned range.
      long seniority = step < 1000 ? step : random.nextLong(-500, 1500);
      QueuePosition place =
          new QueuePosition(2, random.nextInt(priorities), seniority, seniority + 1);
      assertThat(line.first()).isEqualTo(model.first());
      assertThat(line.behind(place)).isEqualTo(model.higher(place));
      if (step < 1000 || (step < 8000 && random.nextInt(4) > 0)) {
        line.add(place);
        model.add(place);
      } else {
        QueuePosition leaving = step % 2 == 0 ? place : model.first();
        assertThat(line.remove(leaving)).isEqualTo(model.remove(leaving));
      }
    }
    assertThat(line.isEmpty()).isTrue();
  }
}
