package dev.daybook.statemachine.jobspec;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.util.List;

/** Something that a job waits for (RFC 26). The scheduler gives each scheme its meaning. */
public record Dependency(String scheme, String value) {

  /** Reads the command line's form, such as {@code afterok:f2Ab9} or {@code singleton}. */
  public static Dependency parseUri(String uri) {
    String[] parts = uri.strip().split(":", 2);
    if (parts[0].isEmpty() || uri.contains("?")) {
      throw new FormatException(
          "expected a dependency such as afterok:JOBID or singleton, got "
              + FormatException.quote(uri));
    }
    return new Dependency(parts[0], parts.length == 1 ? "" : parts[1]);
  }

  static Dependency read(Fields fields) {
    for (String key : List.of("scheme", "value")) {
      if (!fields.has(key)) {
        throw fields.error(key, "it is missing");
      }
    }
    String scheme = JobspecReader.label(fields, "scheme");
    if (scheme.isEmpty()) {
      throw fields.expected("scheme", "a name such as afterok");
    }
    return new Dependency(scheme, JobspecReader.label(fields, "value"));
  }

  public ObjectNode toJson() {
    return Json.object().put("scheme", scheme).put("value", value);
  }
}
