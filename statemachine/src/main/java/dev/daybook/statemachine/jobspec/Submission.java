package dev.daybook.statemachine.jobspec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A checked jobspec, split into what jobs can share and what belongs to this one.
 *
 * @param arrayIndex -1 if the job has none
 * @param secrets the JSON object of its {@code environment} and {@code files}, or null if it has
 *     neither; not copied, so nobody may change it
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by content below.
public record Submission(
    Jobspec jobspec,
    @Nullable String name,
    int arrayIndex,
    List<Dependency> dependencies,
    byte @Nullable [] secrets) {

  /** Less than JSON's own limit, to leave room for the messages that carry a jobspec. */
  static final int MAX_DEPTH = Json.MAX_USER_DEPTH;

  public Submission {
    dependencies = List.copyOf(dependencies);
  }

  /** A job with no environment or files, outside any array. */
  public Submission(Jobspec jobspec, @Nullable String name, List<Dependency> dependencies) {
    this(jobspec, name, -1, dependencies, null);
  }

  /**
   * A job of a history, which has no environment or files, and whose dependencies are in its
   * eventlog.
   */
  public Submission(Jobspec jobspec, @Nullable String name, int arrayIndex) {
    this(jobspec, name, arrayIndex, List.of(), null);
  }

  public Submission withJobspec(Jobspec other) {
    return new Submission(other, name, arrayIndex, dependencies, secrets);
  }

  /** Checks a version 1 jobspec in full, and leaves it unchanged. */
  public static Submission parse(JsonNode jobspec) {
    return new SubmissionReader().read(jobspec);
  }

  /** Takes the {@link #secrets} from a jobspec that Flux has accepted, and checks nothing else. */
  public static byte @Nullable [] secretsOf(JsonNode jobspec) {
    return Secrets.copy(jobspec.at("/attributes/system"));
  }

  /** The whole jobspec: a copy of {@code redacted} with its environment and files put back. */
  public static ObjectNode restore(ObjectNode redacted, byte @Nullable [] secrets) {
    ObjectNode whole = redacted.deepCopy();
    if (secrets != null) {
      Secrets.restore(Jobspec.systemOf(whole), secrets);
    }
    return whole;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Submission that
        && jobspec.equals(that.jobspec)
        && Objects.equals(name, that.name)
        && arrayIndex == that.arrayIndex
        && dependencies.equals(that.dependencies)
        && Arrays.equals(secrets, that.secrets);
  }

  @Override
  public int hashCode() {
    return Objects.hash(jobspec, name, arrayIndex, dependencies, Arrays.hashCode(secrets));
  }
}
