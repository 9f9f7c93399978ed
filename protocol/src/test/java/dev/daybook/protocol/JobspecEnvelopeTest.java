package dev.daybook.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobspecEnvelopeTest {
  @Test
  void opensAStockClientsEnvelopeAndWrapsTheSame() throws IOException {
    String j = FramesTest.recorded().get(8).at("/payload/J").asText();

    JobspecEnvelope envelope = JobspecEnvelope.open(j);

    assertThat(envelope.userid()).isZero();
    assertThat(envelope.mechanism()).isEqualTo("none");
    assertThat(Json.parse(envelope.jobspec()).at("/tasks/0/command/0").asText()).isEqualTo("true");
    assertThat(JobspecEnvelope.wrap(envelope.jobspec(), 0)).isEqualTo(j);
  }

  @Test
  void aUseridIsUnsigned() {
    assertThat(JobspecEnvelope.open(JobspecEnvelope.wrap(new byte[0], 4_000_000_000L)).userid())
        .isEqualTo(4_000_000_000L);
  }

  @ParameterizedTest
  @CsvSource({
    "version i1 userid i0 mechanism snone, .e30=, header.jobspec.signature",
    "version i1 userid i0 mechanism snone, .!!.none, jobspec is not base64",
    "version i1 userid i0 mechanism snone, .e30=.signed, signature",
    "version i2 userid i0 mechanism snone, .e30=.none, version 1",
    "version i1 userid i-1 mechanism snone, .e30=.none, userid",
    "version i1 mechanism snone, .e30=.none, no userid",
  })
  void aGarbledEnvelopeIsRefusedByName(String header, String rest, String cause) {
    byte[] words = (header + " ").replace(' ', '\0').getBytes(UTF_8);

    assertThatThrownBy(() -> JobspecEnvelope.open(Base64.getEncoder().encodeToString(words) + rest))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(cause);
  }
}
