package dev.daybook.replay.source.flux;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.source.flux.JobTranslation.Step;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The steps of all jobs in the order of their times. A job is unpacked only when its first is due.
 */
final class JobSteps {
  private final Recording recording;
  private final Progress progress;
  private final List<PackedJobs.Packed> jobs;
  private int begun;

  /** What is left of each job that has begun. */
  private final Queue<Deque<Step>> remaining =
      new PriorityQueue<>(
          Comparator.comparing((Deque<Step> steps) -> steps.getFirst().time())
              .thenComparing(steps -> steps.getFirst().id()));

  private final Map<JobId, Step> lastSteps = new HashMap<>();

  JobSteps(Recording recording, Progress progress) {
    recording.nameTheNameless();
    this.recording = recording;
    this.progress = progress;
    this.jobs = recording.jobs.inOrder();
  }

  /** NEVER if there are no more. */
  Timestamp nextTime() {
    while (begun < jobs.size()
        && (remaining.isEmpty()
            || !jobs.get(begun).submitted().isAfter(remaining.element().getFirst().time()))) {
      PackedJobs.Packed job = jobs.get(begun++);
      Deque<Step> steps =
          new ArrayDeque<>(JobTranslation.of(job.id(), recording.jobs.unpack(job), recording));
      if (!steps.isEmpty()) {
        remaining.add(steps);
        lastSteps.put(job.id(), steps.getLast());
      }
      progress.reached(begun, jobs.size());
    }
    return remaining.isEmpty() ? Timestamp.NEVER : remaining.element().getFirst().time();
  }

  /** The step whose time {@link #nextTime} has just given. */
  Step take() {
    Deque<Step> steps = remaining.remove();
    Step step = steps.removeFirst();
    if (!steps.isEmpty()) {
      remaining.add(steps);
    } else if (step.event().type() == JobEventType.CLEAN) {
      lastSteps.remove(step.id());
    }
    return step;
  }

  /** Only for a job that is still active. */
  Step lastOf(JobId id) {
    return requireNonNull(lastSteps.get(id));
  }
}
