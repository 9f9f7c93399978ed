package dev.daybook.backend.rpc.jobquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.statemachine.format.FormatException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PythonSliceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '=',
      textBlock =
          """
          [0]='a'
          [-1]='e'
          [-2]='d'
          [:2]='ab'
          [:0]=''
          [:]='abcde'
          [1:3]='bc'
          [3:1]=''
          [-2:]='de'
          [:-1]='abcd'
          [-9:9]='abcde'
          [-4:3]='bc'
          [::2]='ace'
          [::-1]='edcba'
          [3:0:-2]='db'
          [9:-9:-1]='edcba'
          [9]=''
          """)
  void choosesWhatPythonDoes(String slice, String chosen) {
    assertThat(String.join("", PythonSlice.parse(slice).of(Stream.of("a", "b", "c", "d", "e"))))
        .isEqualTo(chosen);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[]", "1", "[a]", "[::0]", "[1:2:3:4]", "[99999999999]"})
  void refusesWhatIsNoSlice(String text) {
    assertThatThrownBy(() -> PythonSlice.parse(text)).isInstanceOf(FormatException.class);
  }
}
