package dev.daybook.statemachine.format;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitStatusTest {

  @ParameterizedTest
  @CsvSource({
    "255, exit code 255",
    "193, exit code 193",
    "128, exit code 128",
    "137, Killed (signal 9)"
  })
  void onlyACodeThatASignalCanGiveIsTakenForOne(int code, String words) {
    assertThat(WaitStatus.describe(code << 8)).endsWith(words);
  }
}
