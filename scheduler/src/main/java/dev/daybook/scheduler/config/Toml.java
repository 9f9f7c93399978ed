package dev.daybook.scheduler.config;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import dev.daybook.statemachine.format.FormatException;

/** The syntax of the configuration file. */
public final class Toml {
  private static final int MAX_CHARS = 1 << 20;

  private Toml() {}

  public static JsonNode parse(String text) {
    if (text.length() > MAX_CHARS) {
      throw new FormatException("larger than 1 MiB");
    }
    try {
      // Editors on Windows begin a file with a byte order mark.
      return new TomlMapper().readTree(text.replaceFirst("^\uFEFF", ""));
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw new FormatException(
          (at == null ? "" : "line " + at.getLineNr() + ": ")
              + "not valid TOML: "
              + e.getOriginalMessage());
    }
  }
}
