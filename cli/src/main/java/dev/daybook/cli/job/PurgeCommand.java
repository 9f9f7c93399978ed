package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook purge}. */
@Command(
    description = "Remove inactive jobs from the live listing. They stay in history.",
    footer = {"  daybook purge --age-limit 1d", "  daybook purge --force --num-limit 1000"})
public final class PurgeCommand implements Subcommand {
  private static final int NO_LIMIT = -1;

  @Option(
      names = {"-f", "--force"},
      description = "Really purge. Without it, the jobs are only counted.")
  boolean force;

  @Option(
      names = "--num-limit",
      paramLabel = "COUNT",
      description = "Purge all but the COUNT jobs that ended last.")
  @Nullable Integer numLimit;

  @Option(
      names = "--age-limit",
      paramLabel = "DURATION",
      description = "Purge the jobs that ended longer ago than this.")
  @Nullable String ageLimit;

  @Mixin JsonOption json = new JsonOption();

  @Parameters(paramLabel = "ID", description = "Job ids, or 'last'. Default: every inactive job.")
  List<String> ids = new ArrayList<>();

  private boolean refused;

  @Override
  public int run(Invocation invocation) {
    if (!ids.isEmpty() && (numLimit != null || ageLimit != null)) {
      throw new UsageException("give job ids or limits, not both");
    }
    long count = ids.isEmpty() ? purgeBeyondLimits(invocation) : purgeNamed(invocation);
    Client client = invocation.client();
    long inactive = client.call("job-manager.stats-get", null).path("inactive_jobs").asLong();
    long remaining = force ? inactive : Math.max(0, inactive - count);
    if (json.isSet()) {
      invocation
          .terminal()
          .json(Json.object().put("count", count).put("remaining", remaining).put("purged", force));
    } else {
      String form =
          force ? "purged %s, leaving %s" : "would purge %s, leaving %s; add --force to do it";
      String jobs = count + (count == 1 ? " inactive job" : " inactive jobs");
      invocation.terminal().line(form.formatted(jobs, remaining));
    }
    return refused ? 1 : 0;
  }

  private long purgeBeyondLimits(Invocation invocation) {
    if (numLimit != null && numLimit < 0) {
      throw new UsageException("--num-limit: expected 0 or more, found " + numLimit);
    }
    int keptByDefault = ageLimit == null ? 0 : NO_LIMIT;
    double age =
        ageLimit == null
            ? NO_LIMIT
            : UsageException.parsing("--age-limit", ageLimit, Fsd::parseSeconds);
    JsonNode request =
        Json.object()
            .put("age_limit", Double.isInfinite(age) ? NO_LIMIT : age)
            .put("num_limit", numLimit == null ? keptByDefault : numLimit)
            .put("force", force);
    return invocation.client().call("job-manager.purge", request).path("count").asLong();
  }

  private long purgeNamed(Invocation invocation) {
    long count = 0;
    for (JobId id : JobIds.resolve(ids, invocation)) {
      try {
        invocation
            .client()
            .call("job-manager.purge-id", JobIds.request(id).put("force", force ? 1 : 0));
        count++;
      } catch (RefusedException e) {
        invocation.terminal().message(invocation.terminal().id(id) + ": " + e.getMessage());
        refused = true;
      }
    }
    return count;
  }
}
