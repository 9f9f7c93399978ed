package dev.daybook.cli.submit;

import static dev.daybook.cli.submit.AttributeOptions.child;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.job.JobIds;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.ConnectionException;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends a job, or each job of an array, to the backend. */
final class Submitter {

  /**
   * Enough to fill the backend's group commits, and few enough for their answers to fit a socket.
   */
  private static final int WINDOW = 256;

  private final JobOptions options;
  private final Invocation invocation;
  private final Placeholders words;
  private final int[] indexes;
  private final ArrayOptions.@Nullable Members array;
  private volatile boolean stopped;
  private @Nullable String refusal;
  private int acknowledged;

  Submitter(JobOptions options, Invocation invocation) {
    this.options = options;
    this.invocation = invocation;
    this.words = new Placeholders(invocation);
    this.array = options.array.members(words).orElse(null);
    this.indexes = array == null ? new int[] {0} : array.indexes().stream().toArray();
  }

  Optional<ArrayOptions.Members> array() {
    return Optional.ofNullable(array);
  }

  /**
   * Each job empties its output file as it starts, so jobs that shared one would erase each
   * other's.
   */
  private void requireOwnOutputs() {
    if (indexes.length > 1) {
      Set<String> shared = OutputFiles.of(jobspec(indexes[0]));
      shared.retainAll(OutputFiles.of(jobspec(indexes[1])));
      if (!shared.isEmpty()) {
        throw new UsageException(
            "every job of the array would overwrite "
                + shared.iterator().next()
                + "; put {cc} in its name, or add -S shell.options.output.mode=append");
      }
    }
  }

  /** Prints the jobspecs and submits nothing. */
  void print() {
    requireOwnOutputs();
    for (int index : indexes) {
      invocation.terminal().json(options.checked(jobspec(index), words));
    }
  }

  /** Hands over each id as it is acknowledged. The first refusal stops the rest of an array. */
  void submit(Consumer<JobId> onAcknowledged) {
    try (Signer signer = new Signer(invocation)) {
      submit(signer, onAcknowledged);
    }
  }

  private void submit(Signer signer, Consumer<JobId> onAcknowledged) {
    // Bad usage is reported before a missing backend is, and 'last' is found before it changes.
    requireOwnOutputs();
    JsonNode first = request(indexes[0], signer);
    Client client = invocation.client();
    try {
      client.pipeline(
          "job-ingest.submit",
          this::remaining,
          WINDOW,
          index -> index == indexes[0] ? first : request(index, signer),
          (index, answer) -> accept(index, answer, onAcknowledged));
    } catch (UsageException | FormatException | FailureException | UncheckedIOException e) {
      client.awaitAtMost(0); // The jobs before this one exist, so their ids are owed.
      throw e;
    } catch (ConnectionException e) {
      throw new FailureException(
          "lost the backend" + tally() + "; see daybook jobs before you submit again");
    }
    if (refusal != null) {
      throw new FailureException(refusal + tally());
    }
  }

  /** Sends no more jobs. Any thread may call this. */
  void stop() {
    stopped = true;
  }

  private Iterator<Integer> remaining() {
    return Arrays.stream(indexes).takeWhile(unused -> !stopped).iterator();
  }

  private void accept(int index, Message answer, Consumer<JobId> onAcknowledged) {
    if (answer.errnum() == 0) {
      acknowledged++;
      onAcknowledged.accept(JobIds.read(answer.json().path("id")));
    } else if (refusal == null) {
      refusal = (array == null ? "" : "--cc " + index + ": ") + answer.errorText();
      stop();
    }
  }

  private String tally() {
    return array == null ? "" : " (" + acknowledged + " of " + indexes.length + " acknowledged)";
  }

  private JsonNode request(int index, Signer signer) {
    return options.request(jobspec(index), words, signer);
  }

  private ObjectNode jobspec(int index) {
    if (array == null) {
      return options.jobspec(words);
    }
    array.select(index, words);
    ObjectNode jobspec = options.jobspec(words);
    if (!array.lines().isEmpty() && !words.hasUsedLine()) {
      throw new UsageException("--each-line: put {line} in the command or in an option");
    }
    array.enrol(index, child(jobspec, "attributes", "system"));
    return jobspec;
  }
}
