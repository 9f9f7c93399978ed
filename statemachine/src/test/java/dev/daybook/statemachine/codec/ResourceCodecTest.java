package dev.daybook.statemachine.codec;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.statemachine.format.FormatException;
import org.junit.jupiter.api.Test;

class ResourceCodecTest {
  @Test
  void aWildRankIsRefusedBeforeAnyTableIsSizedByIt() {
    byte[] oneHost = new Encoder(16).unsigned(1).unsigned(268_435_455).text("n0").toByteArray();

    assertThatThrownBy(() -> ResourceCodec.readInventory(new Decoder(oneHost)))
        .isInstanceOf(FormatException.class)
        .hasMessage("rank 268435455 is over the limit of 1048575");
    assertThatThrownBy(() -> ResourceCodec.readResources(new Decoder(oneHost)))
        .hasMessageContaining("over the limit");
  }
}
