package dev.daybook.replay.web;

import dev.daybook.replay.rebuild.Observer;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each job as it last was, purged or not. Every change has a number, so that a page can ask
 * for what it lacks.
 */
final class JobVersions implements Observer {
  record Version(long number, Job job) {}

  private final Timestamp since;
  private final Map<JobId, Version> byId = new HashMap<>();

  /** In the order of their numbers. Those that have been replaced are swept out now and then. */
  private final List<Version> versions = new ArrayList<>();

  private long last;

  /** Jobs that had ended before {@code since} are not kept. */
  JobVersions(Timestamp since) {
    this.since = since;
  }

  @Override
  public void begin(State start) {
    start.jobs().forEach(this::keep);
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() != JobEventType.PURGE) {
      keep(after);
    }
  }

  private void keep(Job job) {
    Timestamp ended = job.entered(JobState.INACTIVE);
    if (ended != null && ended.isBefore(since)) {
      byId.remove(job.id());
    } else if (job.state() != JobState.NEW) {
      Version version = new Version(++last, job);
      byId.put(job.id(), version);
      versions.add(version);
      if (versions.size() > byId.size() * 3L / 2 + 1024) {
        versions.removeIf(old -> !isCurrent(old));
      }
    }
  }

  private boolean isCurrent(Version version) {
    Version current = byId.get(version.job.id());
    return current != null && current.number == version.number;
  }

  @Nullable Job find(JobId id) {
    Version version = byId.get(id);
    return version == null ? null : version.job;
  }

  long latest() {
    return last;
  }

  int size() {
    return byId.size();
  }

  /** The jobs that have changed since a version, the longest ago first. */
  Stream<Version> after(long number) {
    int low = 0;
    for (int high = versions.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (versions.get(middle).number <= number) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return versions.subList(low, versions.size()).stream().filter(this::isCurrent);
  }

  Stream<Job> all() {
    return after(0).map(Version::job);
  }
}
