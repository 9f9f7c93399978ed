package dev.daybook.cli.submit;

import static dev.daybook.cli.submit.AttributeOptions.child;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.CallingProcess;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.PlainArguments;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.job.Urgency;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Everything that {@code submit} and {@code run} say about a job. */
final class JobOptions {
  private static final Pattern OPENS_AS_JSON = Pattern.compile("\\uFEFF?\\s*\\{");

  @Mixin ResourceOptions resources = new ResourceOptions();
  @Mixin AttributeOptions attributes = new AttributeOptions();

  @Option(
      names = "--urgency",
      paramLabel = "N",
      description = "0 to 31, hold (0), default (16) or expedite (31).")
  String urgency = "default";

  @Mixin ArrayOptions array = new ArrayOptions();

  @Option(
      names = "--jobspec",
      paramLabel = "FILE",
      description = "Start from this jobspec, in JSON or YAML; - is standard input.")
  @Nullable String file;

  @Option(names = "--dry-run", description = "Print the jobspec instead of submitting it.")
  boolean dryRun;

  @Parameters(paramLabel = "COMMAND", description = "The program to run, and its arguments.")
  List<String> command = new ArrayList<>();

  boolean take(String option, PlainArguments arguments) {
    switch (option) {
      case "--urgency" -> urgency = arguments.value();

      case "--jobspec" -> file = arguments.value();
      case "--dry-run" -> dryRun = true;
      default -> {
        return resources.take(option, arguments)
            || attributes.take(option, arguments)
            || array.take(option, arguments);
      }
    }
    return true;
  }

  /** Whether the command will send the job its standard input. */
  boolean takesInput;

  /** What the command adds to each jobspec, once the options have been applied. */
  @Nullable Consumer<ObjectNode> finish;

  /** A fresh jobspec, which the backend has yet to check. */
  ObjectNode jobspec(Placeholders words) {
    ObjectNode jobspec = file == null ? resources.newJobspec(words) : read(words.text(file), words);
    if (file == null || !command.isEmpty()) {
      setCommand(jobspec, words);
    }
    resources.applySystemCores(jobspec, child(jobspec, "attributes", "system"), words);
    attributes.apply(child(jobspec, "attributes"), words);
    if (finish != null) {
      finish.accept(jobspec);
    }
    requireUtf8(jobspec.at("/attributes/system"));
    return jobspec;
  }

  /** A jobspec is JSON, which has no way to carry other bytes. */
  private static void requireUtf8(JsonNode system) {
    if (CallingProcess.isGarbled(system.path("cwd").asText())) {
      throw new FailureException(
          "the working directory's name is not UTF-8; give another with --cwd");
    }
    system
        .path("environment")
        .forEachEntry(
            (name, value) -> {
              if (CallingProcess.isGarbled(name) || CallingProcess.isGarbled(value.asText())) {
                String shown = name.replace(CallingProcess.NOT_UTF_8, "?");
                throw new FailureException(
                    "the variable "
                        + shown
                        + " is not UTF-8, so the job could not be given it; change it, or leave it out with '--env=-"
                        + shown
                        + "'");
              }
            });
  }

  /** The body of a request to submit it. */
  JsonNode request(ObjectNode jobspec, Placeholders words, Signer signer) {
    return request(jobspec, takesInput, Urgency.parse(words.text(urgency)), signer);
  }

  static JsonNode request(ObjectNode jobspec, boolean takesInput, int urgency, Signer signer) {
    JsonNode system = jobspec.at("/attributes/system");
    if (!takesInput
        && !system.at("/exec").has("test")
        && !system.at("/shell/options").has("input")) {
      // The job would otherwise wait for a client.
      child(jobspec, "attributes", "system", "shell", "options", "input", "stdin")
          .put("type", "file")
          .put("path", "/dev/null");
    }
    return Json.object()
        .put("J", signer.wrap(Json.bytes(jobspec)))
        .put("urgency", urgency)
        .put("flags", 0);
  }

  /** Refuses what the backend would refuse on sight, for a dry run. */
  ObjectNode checked(ObjectNode jobspec, Placeholders words) {
    Urgency.parse(words.text(urgency));
    Submission.parse(jobspec);
    return jobspec;
  }

  private ObjectNode read(String name, Placeholders words) {
    resources.requireNone();
    String source = name.equals("-") ? "standard input" : name;
    try {
      JsonNode jobspec = parse(words.file(name));
      if (!jobspec.isObject()) {
        throw new FormatException("expected a jobspec, with version, resources and tasks");
      }
      return (ObjectNode) jobspec;
    } catch (FormatException e) {
      throw new FailureException(source + ": " + e.getMessage());
    }
  }

  /**
   * Reads JSON or YAML. Invalid text that opens with a brace was meant as JSON, and gets JSON's
   * error.
   */
  private static JsonNode parse(byte[] text) {
    try {
      return Json.parseYaml(text);
    } catch (FormatException notYaml) {
      if (OPENS_AS_JSON.matcher(new String(text, UTF_8)).lookingAt()) {
        return Json.parse(text);
      }
      throw notYaml;
    }
  }

  private void setCommand(ObjectNode jobspec, Placeholders words) {
    if (command.isEmpty() && attributes.simulate == null) {
      throw new UsageException("name a command to run, or give --jobspec or --simulate");
    }
    JsonNode task = jobspec.path("tasks").path(0);
    if (!task.isObject()) {
      throw new FormatException("the jobspec has no task to give the command to");
    }
    ArrayNode arguments = ((ObjectNode) task).putArray("command");
    for (String word : command.isEmpty() ? List.of("simulated") : command) {
      arguments.add(words.text(word));
    }
  }
}
