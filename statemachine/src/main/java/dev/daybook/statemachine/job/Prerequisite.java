package dev.daybook.statemachine.job;

import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a dependency waits for. Its description, as Flux words it in {@code dependency-add}, says it
 * all, so the eventlog alone is enough to rebuild a job's place in the dependency graph.
 */
public record Prerequisite(Kind kind, String value) {
  /** Begins a value that names every job of one of its user's arrays, by the array's id. */
  public static final String ARRAY = "array:";

  public enum Kind {
    AFTER_START("after-start"),
    AFTER_ANY("after-finish"),
    AFTER_OK("after-success"),
    AFTER_NOT_OK("after-failure"),
    AFTER_EXCEPT("after-except"),
    BEGIN_TIME("begin-time"),
    SINGLETON("singleton");

    private final String label;

    Kind(String label) {
      this.label = label;
    }

    boolean isAboutJobs() {
      return this != BEGIN_TIME && this != SINGLETON;
    }
  }

  /** Empty for a description that some Flux plugin made up. */
  public static Optional<Prerequisite> parse(String description) {
    String[] parts = description.split("=", 2);
    return Arrays.stream(Kind.values())
        .filter(kind -> kind.label.equals(parts[0]))
        .findFirst()
        .map(kind -> new Prerequisite(kind, parts.length > 1 ? parts[1] : ""));
  }

  /** The job that a description names, if it names one in a form that Daybook reads. */
  public static Optional<JobId> antecedentOf(String description) {
    try {
      return parse(description).filter(Prerequisite::namesJob).map(Prerequisite::antecedent);
    } catch (FormatException inWordsOrEmoji) {
      return Optional.empty();
    }
  }

  /** A description for people, who would make nothing of epoch seconds. */
  public static String readable(String description, ZoneRules zone) {
    return description.matches("begin-time=\\d{1,12}(\\.\\d*)?")
        ? "begin-time=" + Times.showWithOffset(parse(description).orElseThrow().beginTime(), zone)
        : description;
  }

  /**
   * A dependency on a job whose id keeps the form in which it was typed, since scripts look for
   * that form.
   */
  public static Prerequisite afterAsTyped(Kind kind, String antecedent) {
    return new Prerequisite(kind, antecedent);
  }

  public static Prerequisite after(Kind kind, JobId antecedent) {
    return new Prerequisite(kind, antecedent.toString());
  }

  public static Prerequisite beginAt(double epochSeconds) {
    return new Prerequisite(Kind.BEGIN_TIME, String.format(Locale.ROOT, "%.3f", epochSeconds));
  }

  public String description() {
    return value.isEmpty() ? kind.label : kind.label + "=" + value;
  }

  public boolean namesJob() {
    return kind.isAboutJobs() && !value.startsWith(ARRAY);
  }

  /** The id of the array that it names, if it names one. */
  public @Nullable String array() {
    return kind.isAboutJobs() && value.startsWith(ARRAY) ? value.substring(ARRAY.length()) : null;
  }

  /** Only if it {@link #namesJob}. */
  public JobId antecedent() {
    return JobId.parse(value);
  }

  /** On the wall clock. Only for {@link Kind#BEGIN_TIME}. */
  public Timestamp beginTime() {
    return Timestamp.ofSeconds(Double.parseDouble(value));
  }
}
