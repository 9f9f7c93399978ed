package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The outcome of {@code job-manager.plugins}. Daybook loads no C plugin. It does itself what Flux's
 * own do, and refuses any other, since a site relies on each to enforce something.
 *
 * @param loaded by the names that {@code flux jobtap list} gives
 * @param runsScripts false only once perilog.so has been removed; it need not have been loaded
 * @param ownerMayExceedLimits the setting {@code owner-allow-any} of .update-duration
 */
public record JobtapConfig(Set<String> loaded, boolean runsScripts, boolean ownerMayExceedLimits) {
  public static final String PERILOG = "perilog.so";
  public static final String SUBMIT_HOLD = "submit-hold.so";
  public static final String ALLOC_BYPASS = "alloc-bypass.so";
  public static final String LIMIT_DURATION = ".limit-duration";
  public static final String LIMIT_JOB_SIZE = ".limit-job-size";
  public static final String VALIDATE_DURATION = ".validate-duration";
  public static final String UPDATE_DURATION = ".update-duration";
  public static final String UPDATE_QUEUE = ".update-queue";
  public static final String DEPENDENCY_AFTER = ".dependency-after";
  public static final String DEPENDENCY_SINGLETON = ".dependency-singleton";

  /** The last checks that no core is given twice, which the resource graph always does. */
  private static final List<String> SHIPPED =
      List.of(PERILOG, SUBMIT_HOLD, ALLOC_BYPASS, "alloc-check.so");

  private static final List<String> REMOVABLE_BUILTINS =
      List.of(LIMIT_DURATION, LIMIT_JOB_SIZE, VALIDATE_DURATION, UPDATE_DURATION, UPDATE_QUEUE);
  private static final List<String> FIXED_BUILTINS =
      List.of(
          ".priority-default",
          DEPENDENCY_AFTER,
          DEPENDENCY_SINGLETON,
          ".begin-time",
          ".history",
          ".post-event");

  static JobtapConfig parse(Fields jobManager) {
    Set<String> builtins = new TreeSet<>(REMOVABLE_BUILTINS);
    builtins.addAll(FIXED_BUILTINS);
    JobtapConfig config = new JobtapConfig(builtins, true, true);
    for (Fields directive : jobManager.objects("plugins")) {
      directive.allowOnly("load", "remove", "conf");
      config = directive.has("remove") ? config.afterRemoving(directive) : config;
      config = directive.has("load") ? config.afterLoading(directive) : config;
    }
    return config;
  }

  public boolean has(String plugin) {
    return loaded.contains(plugin);
  }

  /** The loaded plugins that a glob names. As in Flux, a built-in one needs its leading dot. */
  public List<String> matching(String glob) {
    String pattern = glob.equals("all") ? "*" : glob;
    String regex = Pattern.quote(pattern).replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q");
    return loaded.stream()
        .filter(name -> name.startsWith(".") == pattern.startsWith(".") && name.matches(regex))
        .toList();
  }

  private JobtapConfig afterRemoving(Fields directive) {
    List<String> removed = matching(directive.text("remove"));
    for (String name : removed) {
      if (FIXED_BUILTINS.contains(name)) {
        throw directive.error("remove", name + " is part of Daybook, and cannot be removed");
      }
    }
    Set<String> rest = new TreeSet<>(loaded);
    removed.forEach(rest::remove);
    return new JobtapConfig(rest, runsScripts && !removed.contains(PERILOG), ownerMayExceedLimits);
  }

  private JobtapConfig afterLoading(Fields directive) {
    String path = directive.text("load");
    String name = path.substring(path.lastIndexOf('/') + 1);
    if (Stream.of(SHIPPED, REMOVABLE_BUILTINS, FIXED_BUILTINS)
        .noneMatch(all -> all.contains(name))) {
      throw directive.error(
          "load", "cannot load " + FormatException.quote(name) + "; " + replacementOf(name));
    }
    Fields conf = directive.optionalObject("conf");
    boolean mayExceed = ownerMayExceedLimits;
    if (name.equals(UPDATE_DURATION)) {
      conf.allowOnly("owner-allow-any");
      mayExceed = conf.integer("owner-allow-any", 0, 1, 1) == 1;
    } else {
      conf.allowOnly();
    }
    Set<String> more = new TreeSet<>(loaded);
    more.add(name);
    return new JobtapConfig(more, runsScripts || name.equals(PERILOG), mayExceed);
  }

  /**
   * The keys to use in place of a plugin. The text is brief because Flux cuts a refusal off at 160
   * characters.
   */
  private static String replacementOf(String plugin) {
    return plugin.equals("mf_priority.so")
        ? "use daybook.priority.banks and daybook.policy.limits.per-user"
        : "use daybook.priority.command or daybook.dispatch.hook";
  }
}
