package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * What stands between choosing a job's resources and starting it, and what follows its end.
 *
 * @param window how many calls of the hook may be in flight
 * @param releaseAfter how long after housekeeping first finishes on a node the finished nodes stop
 *     waiting for the rest; null if they never do
 * @param logIgnore the lines of a prolog's or epilog's output that stay out of the log
 */
public record DispatchConfig(
    @Nullable PluginConfig hook,
    int window,
    Duration timeout,
    Duration maxBackoff,
    @Nullable ScriptConfig prolog,
    @Nullable ScriptConfig epilog,
    @Nullable ScriptConfig housekeeping,
    @Nullable Duration releaseAfter,
    List<Pattern> logIgnore) {
  private static final int DEFAULT_WINDOW = 4096;
  private static final int MAX_WINDOW = 65_536;

  static DispatchConfig parse(Fields dispatch, Fields jobManager, boolean runsScripts) {
    dispatch.allowOnly("hook", "service", "window", "timeout", "max-backoff");
    double releaseAfter =
        Durations.seconds(
            jobManager.optionalObject("housekeeping"),
            "release-after",
            "FSD parse error",
            Double.POSITIVE_INFINITY);
    return new DispatchConfig(
        PluginConfig.parse(dispatch, "hook"),
        (int) dispatch.integer("window", 1, MAX_WINDOW, DEFAULT_WINDOW),
        PluginConfig.period(dispatch, "timeout", Duration.ofSeconds(30)),
        PluginConfig.period(dispatch, "max-backoff", Duration.ofMinutes(5)),
        runsScripts ? ScriptConfig.parse(jobManager, "prolog") : null,
        runsScripts ? ScriptConfig.parse(jobManager, "epilog") : null,
        ScriptConfig.parseHousekeeping(jobManager),
        Double.isInfinite(releaseAfter) ? null : Fsd.ofSeconds(releaseAfter),
        logIgnore(jobManager.optionalObject("perilog")));
  }

  public boolean logs(String scriptOutput) {
    return !scriptOutput.isBlank()
        && logIgnore.stream().noneMatch(pattern -> pattern.matcher(scriptOutput).find());
  }

  private static List<Pattern> logIgnore(Fields perilog) {
    if (perilog.has("log-ignore") && !perilog.node().path("log-ignore").isArray()) {
      throw perilog.error("log-ignore", "not an array of regular expressions");
    }
    try {
      return perilog.texts("log-ignore").stream().map(DispatchConfig::posixPattern).toList();
    } catch (PatternSyntaxException e) {
      throw perilog.error(
          "log-ignore",
          "failed to compile " + FormatException.quote(e.getPattern()) + ": " + e.getDescription());
    }
  }

  /** Java spells POSIX's [:digit:] as \p{Digit}, and would read the former as five letters. */
  private static Pattern posixPattern(String regex) {
    return Pattern.compile(
        Pattern.compile("\\[:(x?)([a-z])([a-z]+):]")
            .matcher(regex)
            .replaceAll(
                name ->
                    "\\\\p{"
                        + (name.group(1) + name.group(2)).toUpperCase(Locale.ROOT)
                        + name.group(3)
                        + "}"));
  }
}
