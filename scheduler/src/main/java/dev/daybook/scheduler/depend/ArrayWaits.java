package dev.daybook.scheduler.depend;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.job.Prerequisite;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The dependencies on whole arrays. Each array's jobs are followed once, however many jobs wait for
 * it, so that one array can follow another at no more cost than their sizes.
 */
final class ArrayWaits {
  private record Array(long userid, @Nullable String id) {}

  /** All who wait for one thing of one array. */
  private static final class Group {
    final Set<OpenDependency> waits = new LinkedHashSet<>();
    final Set<JobId> undecided = new HashSet<>();
    @Nullable JobId culprit;

    boolean isDecided() {
      return culprit != null || undecided.isEmpty();
    }
  }

  private final Jobs jobs;
  private final Map<Array, Map<Prerequisite.Kind, Group>> groups = new HashMap<>();

  /**
   * Finding an array's jobs looks at every job, so the groups that come together share one look.
   */
  private boolean needsLook;

  ArrayWaits(Jobs jobs) {
    this.jobs = jobs;
  }

  void add(Job job, OpenDependency wait) {
    Map<Prerequisite.Kind, Group> byKind =
        groups.computeIfAbsent(
            arrayOf(job, wait), unused -> new EnumMap<>(Prerequisite.Kind.class));
    needsLook |= !byKind.containsKey(wait.prerequisite().kind());
    byKind.computeIfAbsent(wait.prerequisite().kind(), unused -> new Group()).waits.add(wait);
  }

  void remove(Job job, OpenDependency wait) {
    groups.computeIfPresent(
        arrayOf(job, wait),
        (array, byKind) -> {
          byKind.computeIfPresent(
              wait.prerequisite().kind(),
              (kind, group) -> group.waits.remove(wait) && group.waits.isEmpty() ? null : group);
          return byKind.isEmpty() ? null : byKind;
        });
  }

  /** Takes news of a job, and hands on the waits that this decides. */
  void follow(Job member, Consumer<OpenDependency> decided) {
    if (!groups.isEmpty()) {
      groups
          .getOrDefault(new Array(member.userid(), member.jobspec().arrayId()), Map.of())
          .forEach(
              (kind, group) -> {
                boolean wasDecided = group.isDecided();
                judge(member, kind, group);
                if (group.isDecided() && !wasDecided) {
                  group.waits.forEach(decided);
                }
              });
    }
  }

  /**
   * Does one of two things if a wait is open and decided. The second is given the job that fails
   * it.
   */
  void check(Job job, OpenDependency wait, Runnable ifMet, Consumer<JobId> ifFailed) {
    if (needsLook) {
      needsLook = false;
      // Each new group's waits are about to be checked anyway.
      jobs.forEach(member -> follow(member, unused -> {}));
    }
    Group group = groups.getOrDefault(arrayOf(job, wait), Map.of()).get(wait.prerequisite().kind());
    if (group != null && group.waits.contains(wait) && group.isDecided()) {
      Optional.ofNullable(group.culprit).ifPresentOrElse(ifFailed, ifMet);
    }
  }

  /** Whether a job's end has failed some waits that have yet to be told. */
  boolean blames(Job job) {
    return !groups.isEmpty()
        && groups
            .getOrDefault(new Array(job.userid(), job.jobspec().arrayId()), Map.of())
            .values()
            .stream()
            .anyMatch(group -> needsLook || job.id().equals(group.culprit));
  }

  /** A requeued job's replacement is of the same array, and is judged in its place. */
  private static void judge(Job member, Prerequisite.Kind kind, Group group) {
    DependencyVerdict verdict =
        member.successor() != null ? DependencyVerdict.MET : DependencyVerdict.of(kind, member);
    if (verdict == DependencyVerdict.WAIT) {
      group.undecided.add(member.id());
    } else {
      group.undecided.remove(member.id());
      group.culprit = group.culprit == null && verdict.fails() ? member.id() : group.culprit;
    }
  }

  private static Array arrayOf(Job job, OpenDependency wait) {
    return new Array(job.userid(), wait.prerequisite().array());
  }
}
