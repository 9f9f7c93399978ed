package dev.daybook.statemachine.jobspec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Sizes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks jobspecs, and splits each into what jobs can share and what is its own. Jobs come in runs
 * that differ only in the latter, so the shared part is read once for a run. For one thread.
 */
public final class SubmissionReader {
  private static final int MAX_DOCUMENT_BYTES = 1 << 20;
  private static final int MAX_DEPENDENCIES = 10_000;

  /** A tree takes many times the memory of its text, so a large one is not kept. */
  private static final int MAX_REMEMBERED_CHARS = 16 << 10;

  private record Shared(JsonNode tree, Jobspec jobspec) {}

  private @Nullable Shared last;

  /**
   * Checks a version 1 jobspec in full. The caller must not change it while this reader is used.
   */
  public Submission read(JsonNode jobspec) {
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
    JobspecTreeCheck.check(jobspec);
    Fields job = system.optionalObject("job");
    Fields array = system.optionalObject("array");

    ObjectNode sharedSystem = shallowCopy(system).remove(Secrets.KEYS);
    removeInner(sharedSystem, job, "job", "name");
    removeInner(sharedSystem, array, "array", "index");
    JsonNode tree =
        shallowCopy(root).set("attributes", shallowCopy(attributes).set("system", sharedSystem));
    Shared shared = last;
    if (shared == null || !shared.tree.equals(tree)) {
      shared = new Shared(tree, JobspecReader.read(root, system, document(tree)));
      last = shared.jobspec.document().length() <= MAX_REMEMBERED_CHARS ? shared : null;
    }
    return new Submission(
        shared.jobspec,
        JobspecReader.optionalLabel(job, "name"),
        (int) array.integer("index", 0, Integer.MAX_VALUE, -1),
        dependencies(system),
        Secrets.read(system));
  }

  static List<Dependency> dependencies(Fields system) {
    if (!system.has("dependencies")) {
      return List.of();
    }
    // Scripts look for Flux's words in this refusal and in that of a dependency with a key missing.
    if (!system.node().path("dependencies").isArray()) {
      throw system.error("dependencies", "it must be an array");
    }
    if (system.node().path("dependencies").size() > MAX_DEPENDENCIES) {
      throw system.expected("dependencies", "at most " + MAX_DEPENDENCIES);
    }
    return system.objects("dependencies").stream().map(Dependency::read).toList();
  }

  static String document(JsonNode tree) {
    byte[] bytes = Json.bytes(tree);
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
    if (section.node().size() == (section.node().has(key) ? 1 : 0)) {
      system.remove(sectionKey);
    } else {
      system.set(sectionKey, shallowCopy(section).without(key));
    }
  }

  private static ObjectNode shallowCopy(Fields fields) {
    return Json.object().setAll(fields.node());
  }
}
