package dev.daybook.statemachine.jobspec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Sizes;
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
  static final int MAX_DEPTH = 48;

  private static final int MAX_DOCUMENT_BYTES = 1 << 20;
  private static final int MAX_DEPENDENCIES = 10_000;

  public Submission {
    dependencies = List.copyOf(dependencies);
  }

  /** A job with no environment or files, outside any array. */
  public Submission(Jobspec jobspec, @Nullable String name, List<Dependency> dependencies) {
    this(jobspec, name, -1, dependencies, null);
  }

  public Submission withJobspec(Jobspec other) {
    return new Submission(other, name, arrayIndex, dependencies, secrets);
  }

  /** Checks a version 1 jobspec in full, and leaves it unchanged. */
  public static Submission parse(JsonNode jobspec) {
    if (!jobspec.isObject()) {
      throw new FormatException(
          "expected a jobspec: an object with version, resources, tasks and attributes");
    }
    Fields root = Fields.of(jobspec, "");
    root.allowOnly("version", "resources", "tasks", "attributes");
    JobspecReader.requireOne(root, "version");
    Fields attributes = root.object("attributes");
    attributes.allowOnly("system", "user");
    attributes.optionalObject("user");
    Fields system = attributes.object("system");
    if (system.has("cwd") && !system.text("cwd").startsWith("/")) {
      throw system.expected("cwd", "an absolute path");
    }
    new TreeCheck().check(jobspec);
    return new Submission(
        JobspecReader.read(root, system, document(root, attributes, system)),
        JobspecReader.optionalLabel(system.optionalObject("job"), "name"),
        (int) system.optionalObject("array").integer("index", 0, Integer.MAX_VALUE, -1),
        dependencies(system),
        Secrets.read(system));
  }

  /** The whole jobspec: a copy of {@code redacted} with its environment and files put back. */
  public static ObjectNode restore(ObjectNode redacted, byte @Nullable [] secrets) {
    ObjectNode whole = redacted.deepCopy();
    if (secrets != null) {
      Jobspec.systemOf(whole).setAll(Fields.of(Json.parse(secrets), "secrets").node());
    }
    return whole;
  }

  private static List<Dependency> dependencies(Fields system) {
    if (system.node().path("dependencies").size() > MAX_DEPENDENCIES) {
      throw system.expected("dependencies", "at most " + MAX_DEPENDENCIES);
    }
    return system.has("dependencies")
        ? system.objects("dependencies").stream().map(Dependency::read).toList()
        : List.of();
  }

  private static String document(Fields root, Fields attributes, Fields system) {
    ObjectNode shared = shallowCopy(system).remove(Secrets.KEYS);
    removeInner(shared, system.optionalObject("job"), "job", "name");
    removeInner(shared, system.optionalObject("array"), "array", "index");
    byte[] bytes =
        Json.bytes(
            shallowCopy(root).set("attributes", shallowCopy(attributes).set("system", shared)));
    if (bytes.length > MAX_DOCUMENT_BYTES) {
      throw new FormatException(
          "the jobspec takes "
              + bytes.length
              + " bytes without its environment and files; the limit is "
              + Sizes.format(MAX_DOCUMENT_BYTES));
    }
    return new String(bytes, UTF_8);
  }

  private static void removeInner(
      ObjectNode system, Fields section, String sectionKey, String key) {
    ObjectNode rest = shallowCopy(section);
    rest.remove(key);
    if (rest.isEmpty()) {
      system.remove(sectionKey);
    } else {
      system.set(sectionKey, rest);
    }
  }

  private static ObjectNode shallowCopy(Fields fields) {
    return Json.object().setAll(fields.node());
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
