package dev.daybook.statemachine.jobspec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Sizes;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The environment and files of a jobspec, which only the job's owner may read. */
final class Secrets {
  static final List<String> KEYS = List.of("environment", "files");

  private static final int MAX_BYTES = 8 << 20;

  /** Stored as {@code true} where it is the job's index, so that an array's jobs share one blob. */
  private static final String INDEX_VARIABLE = "FLUX_JOB_CC";

  private Secrets() {}

  /** Puts stored secrets back into a jobspec's {@code attributes.system}. */
  static void restore(ObjectNode system, byte[] secrets) {
    system.setAll(Fields.of(Json.parse(secrets), "secrets").node());
    if (system.path("environment").path(INDEX_VARIABLE).isBoolean()) {
      system
          .withObjectProperty("environment")
          .put(INDEX_VARIABLE, system.at("/array/index").asText());
    }
  }

  /** Checks them and gives them as JSON, or null if there are none. */
  static byte @Nullable [] read(Fields system) {
    checkEnvironment(system.optionalObject("environment"));
    checkFiles(system.optionalObject("files"));
    return copy(system.node());
  }

  /** Copies the environment and files, checking only their size. */
  static byte @Nullable [] copy(JsonNode system) {
    ObjectNode secrets = Json.object();
    for (String key : KEYS) {
      if (!system.path(key).isEmpty()) {
        secrets.set(key, system.get(key));
      }
    }
    if (secrets.isEmpty()) {
      return null;
    }
    JsonNode index = system.at("/array/index");
    if (index.isInt()
        && index.asText().equals(system.path("environment").path(INDEX_VARIABLE).textValue())) {
      ObjectNode shared = Json.object().setAll((ObjectNode) system.path("environment"));
      secrets.set("environment", shared.put(INDEX_VARIABLE, true));
    }
    byte[] bytes = Json.bytes(secrets);
    if (bytes.length > MAX_BYTES) {
      throw new FormatException(
          "attributes.system: environment and files take "
              + bytes.length
              + " bytes; the limit is "
              + Sizes.format(MAX_BYTES));
    }
    return bytes;
  }

  /** A null value unsets its variable. No refusal quotes a value. */
  private static void checkEnvironment(Fields environment) {
    for (Map.Entry<String, JsonNode> variable : environment.node().properties()) {
      String name = variable.getKey();
      JsonNode value = variable.getValue();
      if (name.isEmpty() || name.indexOf('=') >= 0) {
        throw environment.error(name, "a variable's name cannot be empty, or hold =");
      }
      if (!value.isNull() && !value.isTextual()) {
        throw environment.error(name, "expected a string; put a number in quotes");
      }
    }
  }

  /**
   * Each file is written under the job's temporary directory, so its name must not lead out of
   * that.
   */
  private static void checkFiles(Fields files) {
    for (String name : files.keys()) {
      if (Stream.of(name.split("/", -1)).anyMatch(step -> step.isEmpty() || step.equals(".."))) {
        throw files.error(name, "expected a relative path without ..");
      }
      files.object(name).integer("mode", 0, 0xffff, 0);
    }
  }
}
