package dev.daybook.backend;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Toml;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the configuration that a start uses. */
final class ConfigFile {
  private static final Logger LOG = LoggerFactory.getLogger(ConfigFile.class);

  private ConfigFile() {}

  static Config read(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IOException(file + ": no such configuration file");
    }
    try {
      Config config = Config.parse(Toml.parse(Files.readString(file)), ThisHost.describe());
      if (!config.ignored().isEmpty()) {
        LOG.info("Passing over what only Flux reads: {}", String.join(", ", config.ignored()));
      }
      return config;
    } catch (FormatException e) {
      throw new FormatException(file + ": " + e.getMessage());
    } catch (CharacterCodingException e) {
      throw new IOException(file + ": not UTF-8, which TOML must be; save it as UTF-8", e);
    }
  }

  /**
   * Without a file, the last start's configuration goes on. Falling back to this one host would
   * fail every pending job of a cluster for a forgotten option.
   */
  static Config journaled(State state) throws IOException {
    JsonNode last = Json.parse(state.configuration().json());
    if (!last.isEmpty()) {
      LOG.info("No --config: going on with the configuration of the last start");
    }
    return Config.parse(last, ThisHost.describe());
  }
}
