package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With no state directory named, commands reach an attached daemon through Flux's broker. */
class ThroughBrokerTest extends CommandFixture {
  private ScriptedBackend broker;

  @BeforeEach
  void listen() throws IOException {
    broker = new ScriptedBackend(state.resolve("local"));
    environment.remove("DAYBOOK_STATE");
    environment.put("HOME", state.toString());
    environment.put("FLUX_URI", "local://" + state.resolve("local"));
  }

  @AfterEach
  void stop() throws IOException {
    broker.close();
  }

  @Test
  void aTopicThatFluxServesTooGoesToDaybook() {
    broker.answers("daybook.resource.undrain", "{}");

    assertThat(daybook("resource undrain n1").code()).isZero();

    assertThat(broker.received("daybook.resource.undrain")).hasSize(1);
  }

  @Test
  void aNamedStateDirectoryWins() {
    backend.answers("daybook.reload", "{}");

    assertThat(daybook("reload --force --state " + state).code()).isZero();

    assertThat(backend.received("daybook.reload"))
        .containsExactly(ScriptedBackend.json("{'force':true}"));
  }

  @Test
  void aUriThatCannotBeUsedIsNamed() {
    environment.put("FLUX_URI", "ssh://host/run/flux/local");

    assertThat(daybook("reload").err()).contains("FLUX_URI", "flux proxy");
  }
}
