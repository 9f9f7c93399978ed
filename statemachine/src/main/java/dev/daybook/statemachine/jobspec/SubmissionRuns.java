package dev.daybook.statemachine.jobspec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.JsonStencil;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the later jobs of an array or a loop by their text. Two in a row that share a jobspec
 * show which of a job's own parts vary, and from then on only those are parsed. For one thread.
 */
public final class SubmissionRuns {
  private static final JsonPointer NAME = JsonPointer.compile("/attributes/system/job/name");
  private static final JsonPointer INDEX = JsonPointer.compile("/attributes/system/array/index");
  private static final JsonPointer ENVIRONMENT =
      JsonPointer.compile("/attributes/system/environment");

  /** A tree takes many times the memory of its text, so a large one is not kept. */
  private static final int MAX_TEXT_BYTES = 64 << 10;

  /** {@code system} is the model's, and takes each new environment in turn. */
  private record Run(JsonStencil stencil, Submission model, Fields system) {}

  private @Nullable Submission previous;
  private @Nullable Run run;

  /** What reading the text in full would give, or null if that has to be done, as for any fault. */
  public @Nullable Submission recognise(byte[] text) {
    List<JsonNode> values = run == null ? null : run.stencil.valuesIn(text);
    try {
      return values == null ? null : fill(requireNonNull(run), values);
    } catch (FormatException e) {
      return null;
    }
  }

  private static Submission fill(Run run, List<JsonNode> values) {
    String name = run.model.name();
    int index = run.model.arrayIndex();
    byte[] secrets = run.model.secrets();
    for (int gap = 0; gap < values.size(); gap++) {
      JsonNode value = values.get(gap);
      JobspecTreeCheck.check(value);
      String key = run.stencil.gaps().get(gap).last().getMatchingProperty();
      Fields part = Fields.of(Json.object().set(key, value), "");
      switch (key) {
        case "name" -> name = SubmissionReader.nameIn(part);
        case "index" -> index = SubmissionReader.indexIn(part);
        default -> {
          run.system.node().set(key, value);
          secrets = Secrets.read(run.system);
        }
      }
    }
    return new Submission(run.model.jobspec(), name, index, run.model.dependencies(), secrets);
  }

  /** Learns from a text that was read in full. It takes over the tree. */
  public void learn(byte[] text, JsonNode tree, Submission job) {
    Submission before = previous;
    previous = text.length <= MAX_TEXT_BYTES ? job : null;
    if (previous == null || before == null || !before.jobspec().equals(job.jobspec())) {
      return;
    }
    Set<JsonPointer> varying = new HashSet<>();
    if (!Objects.equals(before.name(), job.name())) {
      varying.add(NAME);
    }
    if (before.arrayIndex() != job.arrayIndex()) {
      varying.add(INDEX);
    }
    if (!Arrays.equals(before.secrets(), job.secrets())) {
      varying.add(ENVIRONMENT);
    }
    JsonStencil stencil = JsonStencil.cut(text, varying);
    if (stencil != null) {
      run = new Run(stencil, job, Fields.of(tree.at(ENVIRONMENT.head()), ""));
    }
  }
}
