package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Toml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** {@code ReleaseIT} serves it as it is shipped. */
class ShippedConfigTest {
  @Test
  void itLoadsWithEverySettingTurnedOn() throws IOException {
    String shipped = Files.readString(Path.of("../etc/daybook.toml"));

    Config config = Config.parse(Toml.parse(shipped.replaceAll("(?m)^#(?=\\S)", "")), null);

    assertThat(config.queueNames()).containsExactly("batch", "gpu", "scavenge");
    assertThat(config.inventory().hosts()).hasSize(8);
    assertThat(config.ignored()).isEmpty();
  }
}
