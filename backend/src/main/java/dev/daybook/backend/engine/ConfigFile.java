package dev.daybook.backend.engine;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.config.Toml;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.state.StateView;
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

  /** Any fault in the file's syntax or values is reported under its name. */
  public static <T> T read(Path file, Function<JsonNode, T> parser) throws IOException {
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

  /** The configuration of the last start, which goes on when there is no other. */
  public static JsonNode journaled(StateView state) {
    JsonNode last = Json.parse(state.configuration().json());
    if (!last.isEmpty()) {
      LOG.info("No --config: going on with the configuration of the last start");
    }
    return last;
  }
}
