package dev.daybook.scheduler.depend;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Dependency;
import dev.daybook.statemachine.jobspec.Submission;
import dev.daybook.statemachine.state.StateView;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks a submission's dependencies, and says what each waits for. */
public final class Schemes {
  private static final Map<String, Prerequisite.Kind> KINDS =
      Map.of(
          "after", Prerequisite.Kind.AFTER_START,
          "afterstart", Prerequisite.Kind.AFTER_START,
          "afterany", Prerequisite.Kind.AFTER_ANY,
          "afterok", Prerequisite.Kind.AFTER_OK,
          "afternotok", Prerequisite.Kind.AFTER_NOT_OK,
          "afterexcept", Prerequisite.Kind.AFTER_EXCEPT,
          "begin-time", Prerequisite.Kind.BEGIN_TIME,
          "singleton", Prerequisite.Kind.SINGLETON);

  /** Epoch seconds, up to the year 33658. */
  private static final Pattern SECONDS = Pattern.compile("\\d{1,12}(\\.\\d{0,20})?");

  private Schemes() {}

  /** Without repeats. A dependency that is already known to fail refuses the job. */
  public static Set<Prerequisite> resolve(StateView state, long userid, Submission submission) {
    Set<Prerequisite> prerequisites = new LinkedHashSet<>();
    Set<Prerequisite> inOneSpelling = new HashSet<>();
    for (Dependency dependency : submission.dependencies()) {
      Prerequisite.Kind kind = KINDS.get(dependency.scheme());
      if (kind == null) {
        throw Rejection.invalid(
            "dependency: unknown scheme "
                + FormatException.quote(dependency.scheme())
                + "; use one of "
                + String.join(", ", new TreeSet<>(KINDS.keySet())));
      }
      Prerequisite prerequisite =
          switch (kind) {
            case BEGIN_TIME -> beginTime(dependency);
            case SINGLETON -> singleton(dependency, submission);
            case AFTER_START, AFTER_ANY, AFTER_OK, AFTER_NOT_OK, AFTER_EXCEPT ->
                dependency.value().startsWith(Prerequisite.ARRAY)
                    ? afterArray(state, userid, kind, dependency, submission)
                    : after(state, userid, kind, dependency);
          };
      if (inOneSpelling.add(
          prerequisite.namesJob()
              ? Prerequisite.after(kind, prerequisite.antecedent())
              : prerequisite)) {
        prerequisites.add(prerequisite);
      }
    }
    return prerequisites;
  }

  private static Prerequisite beginTime(Dependency dependency) {
    if (!SECONDS.matcher(dependency.value()).matches()) {
      throw refusal(
          dependency,
          FormatException.quote(dependency.value()) + " is not a time in epoch seconds");
    }
    return Prerequisite.beginAt(Double.parseDouble(dependency.value()));
  }

  private static Prerequisite singleton(Dependency dependency, Submission submission) {
    if (submission.name() == null) {
      throw refusal(dependency, "singletons require a job name; give --job-name");
    }
    return new Prerequisite(Prerequisite.Kind.SINGLETON, "");
  }

  private static Prerequisite afterArray(
      StateView state,
      long userid,
      Prerequisite.Kind kind,
      Dependency dependency,
      Submission submission) {
    String typed = dependency.value().substring(Prerequisite.ARRAY.length());
    String array =
        state.hasArray(userid, typed) ? typed : arrayOfJob(state, userid, typed).orElse(typed);
    if (array.equals(submission.jobspec().arrayId())) {
      throw refusal(dependency, "a job cannot wait for its own array");
    }
    if (!state.hasArray(userid, array)) {
      throw refusal(
          dependency,
          "you have no array " + FormatException.quote(array) + ", nor such a job in one");
    }
    return new Prerequisite(kind, Prerequisite.ARRAY + array);
  }

  private static Optional<String> arrayOfJob(StateView state, long userid, String typed) {
    try {
      return Optional.ofNullable(state.jobs().find(JobId.parse(typed)))
          .filter(job -> job.userid() == userid)
          .map(job -> job.jobspec().arrayId());
    } catch (FormatException notAJobId) {
      return Optional.empty();
    }
  }

  private static Prerequisite after(
      StateView state, long userid, Prerequisite.Kind kind, Dependency dependency) {
    JobId id;
    try {
      id = JobId.parse(dependency.value());
    } catch (FormatException e) {
      throw refusal(
          dependency, FormatException.quote(dependency.value()) + " is not a valid jobid");
    }
    JobId typed = id;
    Job antecedent = state.jobs().find(id);
    while (antecedent != null && antecedent.successor() != null) {
      id = antecedent.successor();
      antecedent = state.jobs().find(id);
    }
    if (antecedent == null) {
      boolean maybePurged = state.purged() > 0 && id.compareTo(state.lastId()) <= 0;
      throw refusal(
          dependency,
          "id "
              + id.f58Plain()
              + ": job not found"
              + (maybePurged
                  ? "; if it has ended and been purged, daybook replay eventlog shows how"
                  : ""));
    }
    if (antecedent.userid() != userid) {
      throw refusal(
          dependency, "Permission denied for job " + id.f58Plain() + ", which is another user's");
    }
    DependencyVerdict verdict = DependencyVerdict.of(kind, antecedent);
    if (verdict.fails()) {
      throw refusal(
          dependency,
          "job " + id.f58Plain() + " is " + antecedent.result() + ": " + verdict.failure);
    }
    return id.equals(typed)
        ? Prerequisite.afterAsTyped(kind, dependency.value())
        : Prerequisite.after(kind, id);
  }

  private static Rejection refusal(Dependency dependency, @Nullable String problem) {
    return Rejection.invalid("dependency: " + dependency.scheme() + ": " + problem);
  }
}
