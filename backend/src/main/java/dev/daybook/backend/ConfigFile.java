package dev.daybook.backend;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Toml;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the configuration that a start uses. */
public final class ConfigFile {
  private static final Logger LOG = LoggerFactory.getLogger(ConfigFile.class);

  private ConfigFile() {}

  static Config read(Path file) throws IOException {
    Inventory.Host thisHost = ThisHost.describe();
    Config config = read(file, document -> Config.parse(document, thisHost));
    if (!config.ignored().isEmpty()) {
      LOG.info("Passing over what only Flux reads: {}", String.join(", ", config.ignored()));
    }
    return config;
  }

  /** Any fault in the file's syntax or values is reported under its name. */
  public static Config read(Path file, Function<JsonNode, Config> parser) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IOException(file + ": no such configuration file");
    }
    try {
      return parser.apply(Toml.parse(Files.readString(file)));
    } catch (FormatException e) {
      throw new FormatException(file + ": " + e.getMessage());
    } catch (CharacterCodingException e) {
      throw new IOException(file + ": not UTF-8, which TOML must be; save it as UTF-8", e);
    }
  }

  /** An empty or truncated file must not do what a forgotten option may not. */
  static Config checked(Config given, State state) {
    boolean hadNodes = Json.parse(state.configuration().json()).path("resource").has("config");
    if (hadNodes
        && state.counts().in(JobState.ACTIVE) > 0
        && !Json.parse(given.json()).path("resource").has("config")) {
      throw new FormatException(
          "resource.config: the configuration names no nodes, but jobs are active on those of the last start; name the nodes, or cancel the jobs first");
    }
    return given;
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
