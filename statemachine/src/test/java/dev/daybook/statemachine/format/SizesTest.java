package dev.daybook.statemachine.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0, 0B",
    "1000, 1000, 1000B",
    "512m, 536870912, 512M",
    "1.5GiB, 1610612736, 1.5G",
    "' 256 GB', 274877906944, 256G",
    "1025K, 1049600, 1M"
  })
  void sizesArePowersOf1024(String text, long bytes, String formatted) {
    assertThat(Sizes.parseBytes(text)).isEqualTo(bytes);
    assertThat(Sizes.format(bytes)).isEqualTo(formatted);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "G", "-1G", "1,5G", "1.5", "2X", "8192P"})
  void otherTextIsRefused(String text) {
    assertThatThrownBy(() -> Sizes.parseBytes(text)).hasMessageStartingWith("expected a size");
  }
}
