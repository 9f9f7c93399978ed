package dev.daybook.replay.why;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.user.UserNames;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.NodeNames;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The first failure behind a job that did not complete.
 *
 * @param chain the job itself, then each dependency that failed it, down to the first failure
 * @param nodeEvent what happened to a node to cause that one, if anything did
 */
public record RootCause(List<Job> chain, NodeEvents.@Nullable Change nodeEvent) {
  /** Flux may note a lost node a little after it has failed the job for it. */
  private static final Duration REPORTING_LAG = Duration.ofSeconds(5);

  /** Finds jobs, which may mean reading. */
  public interface Finder {
    Optional<Job> find(JobId id) throws IOException;
  }

  /** Follows a failed job's dependencies as far as they were the cause. */
  public static List<Job> chainFrom(Job failed, Finder jobs) throws IOException {
    Map<JobId, Job> chain = new LinkedHashMap<>();
    Job job = failed;
    while (job != null && chain.putIfAbsent(job.id(), job) == null) {
      Optional<JobId> antecedent = failedDependency(job);
      job =
          antecedent.isEmpty()
              ? null
              : jobs.find(antecedent.get())
                  .filter(found -> found.result() != JobResult.COMPLETED)
                  .orElse(null);
    }
    return List.copyOf(chain.values());
  }

  /** The antecedent that a job's fatal {@code dependency} exception names. */
  public static Optional<JobId> failedDependency(Job job) {
    JobEvent.Raised raised = job.worstException();
    if (raised == null || !raised.isFatal() || !raised.exceptionType().equals("dependency")) {
      return Optional.empty();
    }
    return job.openDependencies().stream()
        .filter(description -> raised.note().contains(description + " "))
        // A job that waited for a failure is not failed by one, only by the lack of the right kind.
        .filter(
            description ->
                Prerequisite.parse(description)
                    .filter(
                        wanted ->
                            wanted.kind() == Prerequisite.Kind.AFTER_OK
                                || wanted.kind() == Prerequisite.Kind.AFTER_START)
                    .isPresent())
        .flatMap(description -> Prerequisite.antecedentOf(description).stream())
        .findFirst();
  }

  public static RootCause of(List<Job> chain, List<NodeEvents.Change> changes) {
    Job first = chain.get(chain.size() - 1);
    JobEvent.Raised raised = first.worstException();
    Timestamp failed = first.entered(JobState.CLEANUP);
    if (raised == null
        || failed == null
        || !Set.of("node-failure", "exec", "alloc").contains(raised.exceptionType())
        || !first.endedByException()) {
      return new RootCause(chain, null);
    }
    Timestamp since = Objects.requireNonNullElse(first.entered(JobState.RUN), first.submitted());
    List<NodeEvents.Change> suspects =
        changes.stream()
            .filter(
                change ->
                    !change.time().isBefore(since)
                        && (!change.time().isAfter(failed)
                            || (!change.time().isAfter(failed.plus(REPORTING_LAG))
                                && names(raised, change.event())))
                        && couldFail(change.event(), first))
            .toList();
    return new RootCause(
        chain,
        suspects.stream()
            .min(Comparator.comparing(change -> change.time().until(failed).abs()))
            .orElse(null));
  }

  /**
   * Whether an exception names a changed node. A change that came after a failure is its cause only
   * then.
   */
  private static boolean names(JobEvent.Raised raised, ClusterEvent.NodeChange change) {
    Set<String> words = Set.copyOf(List.of(raised.note().split("[^\\w.-]+", -1)));
    return change.isByFlux()
        && Hostlist.expand(change.nodelist()).stream()
            .map(NodeNames::hostOf)
            .anyMatch(words::contains);
  }

  /**
   * A running job is failed by losing one of its nodes, and a pending one by any node's removal.
   */
  private static boolean couldFail(ClusterEvent.NodeChange change, Job job) {
    if (change.type() != ClusterEventType.DOWN && change.type() != ClusterEventType.SHRINK) {
      return false;
    }
    Set<String> hosts = Set.copyOf(Hostlist.expand(change.nodelist()));
    return !job.wasAllocated()
        || job.resources().shares().stream().anyMatch(share -> hosts.contains(share.host()));
  }

  public Job first() {
    return chain.get(chain.size() - 1);
  }

  /** What went wrong with the first job, in a few words. */
  public String failure() {
    JobEvent.Raised raised = first().worstException();
    if (raised != null && raised.isFatal()) {
      return raised.exceptionType()
          + (raised.note().isEmpty()
              ? " by user " + UserNames.of(raised.userid())
              : ": " + raised.note());
    }
    int status = first().waitStatus().orElse(0);
    int code = status >> 8;
    int signal = WaitStatus.signal(status);
    if ((status & 0x7F) != 0) {
      return "killed by signal " + (status & 0x7F);
    }
    // A shell reports a task's signal as 128 plus its number.
    return "exit code " + code + (signal > 0 ? " (as from signal " + signal + ")" : "");
  }

  public ObjectNode toJson() {
    ObjectNode json = Json.object().put("detail", failure());
    json.set("id", first().id().toJson());
    json.put("name", first().name())
        .putArray("chain")
        .addAll(chain.stream().map(job -> job.id().toJson()).toList());
    return nodeEvent == null ? json : json.set("node_event", nodeEvent.toJson());
  }
}
