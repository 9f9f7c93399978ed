package dev.daybook.cli.launched;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.nio.file.Path;

/** A shell script on one core, to submit without the command line. */
record TestJob(String script, int limitSeconds) {
  static TestJob shell(String script) {
    return new TestJob(script, 0);
  }

  /** Adds a line to NAME.starts, waits for the file NAME.go, and exits with the code. */
  static TestJob gated(String name, int code) {
    return shell(
        "echo >>"
            + name
            + ".starts; until [ -e "
            + name
            + ".go ]; do sleep 0.02; done; exit "
            + code);
  }

  TestJob limitedTo(int seconds) {
    return new TestJob(script, seconds);
  }

  JsonNode request(Path cwd) {
    return envelope(jobspec(cwd));
  }

  /** The job has the name in its environment too, as NAME. */
  JsonNode request(Path cwd, String name) {
    JsonNode jobspec = jobspec(cwd);
    jobspec.withObject("/attributes/system/job").put("name", name);
    jobspec.withObject("/attributes/system/environment").put("NAME", name);
    return envelope(jobspec);
  }

  private JsonNode jobspec(Path cwd) {
    JsonNode jobspec =
        Json.parse(
            """
            {"version": 1,
             "resources": [
               {"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 1}]}],
             "tasks": [{"command": ["sh", "-c"], "slot": "task", "count": {"per_slot": 1}}],
             "attributes": {"system": {"environment": {"PATH": "/usr/bin:/bin"}}}}
            """);
    jobspec.withObject("/tasks/0").withArrayProperty("command").add(script);
    jobspec
        .withObject("/attributes/system")
        .put("duration", limitSeconds)
        .put("cwd", cwd.toString());
    return jobspec;
  }

  private static JsonNode envelope(JsonNode jobspec) {
    return Json.object().put("J", JobspecEnvelope.wrap(Json.bytes(jobspec), ThisUser.ID));
  }
}
