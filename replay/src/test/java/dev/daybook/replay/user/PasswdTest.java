package dev.daybook.replay.user;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PasswdTest {

  @Test
  void knownUsersAreFoundBothWaysAndOthersLeftOut() {
    assertThat(Passwd.idsOf(List.of("no-such-user", "--help", "", "root")))
        .isEqualTo(Map.of("root", 0L));
    assertThat(Passwd.namesOf(LongStream.range(0, 5000).map(n -> n * 700_001).boxed().toList()))
        .isEqualTo(Map.of(0L, "root"));
  }
}
