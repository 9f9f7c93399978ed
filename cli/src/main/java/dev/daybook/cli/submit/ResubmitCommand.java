package dev.daybook.cli.submit;

import static dev.daybook.cli.submit.AttributeOptions.child;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.job.JobIds;
import dev.daybook.cli.job.Urgency;
import dev.daybook.cli.print.Terminal;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Dependency;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook resubmit}. */
@Command(
    description =
        "Submit your jobs again, with the same environment and files, and print the new ids.",
    footer = "  daybook resubmit --failed array:last")
public final class ResubmitCommand implements Subcommand {
  /** The flags of a lookup for a decoded jobspec with its updates. */
  private static final int AS_IT_IS_NOW = 3;

  @Option(names = "--failed", description = "Only those that failed, timed out or were canceled.")
  boolean failedOnly;

  @Mixin JsonOption json = new JsonOption();

  @Parameters(arity = "1..*", paramLabel = "ID", description = "Job ids, 'last' or array:ID.")
  List<String> ids = new ArrayList<>();

  /** The new id of each job and array, by its old one, as dependencies spell them. */
  private final Map<String, String> renamed = new HashMap<>();

  @Override
  public int run(Invocation invocation) {
    Terminal terminal = invocation.terminal();
    var printer = new IdPrinter(terminal, json.isSet());
    int code = 0;
    try (Signer signer = new Signer(invocation)) {
      // Oldest first, so that a job comes after those that it depends on.
      for (JobId id : JobIds.resolve(ids, invocation).stream().sorted().toList()) {
        try {
          resubmit(id, invocation, signer).ifPresent(printer);
        } catch (RefusedException | FailureException e) {
          terminal.message(terminal.id(id) + ": " + e.getMessage());
          code = 1;
        }
      }
    }
    if (renamed.isEmpty() && code == 0) {
      terminal.message("none of these jobs has failed");
    }
    return code;
  }

  private Optional<JobId> resubmit(JobId id, Invocation invocation, Signer signer) {
    JsonNode job = JobIds.attributes(id, invocation, "userid", "success", "t_priority");
    if (job.path("userid").asLong() != invocation.caller().userid()) {
      throw new FailureException("it is another user's job, and would run as you");
    }
    if (failedOnly && job.path("success").asBoolean(true)) {
      return Optional.empty();
    }
    ObjectNode jobspec = jobspecOf(id, invocation);
    ObjectNode system = child(jobspec, "attributes", "system");
    if (system.path("array").has("id")) {
      String array =
          renamed.computeIfAbsent(
              Prerequisite.ARRAY + system.at("/array/id").asText(),
              old -> Prerequisite.ARRAY + UUID.randomUUID());
      child(system, "array").put("id", array.substring(Prerequisite.ARRAY.length()));
    }
    if (system.has("dependencies")) {
      system.set("dependencies", dependencies(system.path("dependencies"), job.has("t_priority")));
    }
    JsonNode request = JobOptions.request(jobspec, false, Urgency.parse("default"), signer);
    JobId again = JobIds.read(invocation.client().call("job-ingest.submit", request).path("id"));
    renamed.put(id.f58Plain(), again.f58Plain());
    return Optional.of(again);
  }

  /**
   * Only the signed jobspec has the environment and files, and only the other has later updates.
   */
  private static ObjectNode jobspecOf(JobId id, Invocation invocation) {
    ObjectNode request = JobIds.request(id).put("flags", AS_IT_IS_NOW);
    request.putArray("keys").add("jobspec").add("J");
    JsonNode found = invocation.client().call("job-info.lookup", request);
    JsonNode submitted = Json.parse(JobspecEnvelope.open(found.path("J").asText()).jobspec());
    return Submission.restore((ObjectNode) found.path("jobspec"), Submission.secretsOf(submitted));
  }

  /**
   * Those on jobs that are submitted again move to the new jobs. Others that were met are dropped.
   */
  private ArrayNode dependencies(JsonNode old, boolean wereMet) {
    ArrayNode kept = Json.array();
    for (JsonNode dependency : old) {
      String scheme = dependency.path("scheme").asText();
      String next =
          scheme.startsWith("after")
              ? renamed.get(spelling(dependency.path("value").asText()))
              : null;
      if (next != null) {
        kept.add(new Dependency(scheme, next).toJson());
      } else if (!wereMet || scheme.equals("singleton")) {
        kept.add(dependency);
      }
    }
    return kept;
  }

  private static String spelling(String antecedent) {
    return antecedent.startsWith(Prerequisite.ARRAY)
        ? antecedent
        : JobId.parse(antecedent).f58Plain();
  }
}
