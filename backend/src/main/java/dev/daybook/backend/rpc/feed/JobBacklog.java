package dev.daybook.backend.rpc.feed;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Function;

/**
 * The responses for a cut of the jobs, made as they are read, and then the one that marks the end.
 * A job with no response gives an empty step, so that no step takes long.
 */
final class JobBacklog implements Iterator<Optional<JsonNode>> {
  private final Iterator<Job> jobs;
  private final Function<Job, List<? extends JsonNode>> responses;
  private final JsonNode end;
  private final Queue<JsonNode> unread = new ArrayDeque<>();
  private boolean ended;

  JobBacklog(Jobs jobs, Function<Job, List<? extends JsonNode>> responses, JsonNode end) {
    this.jobs = jobs.iterator();
    this.responses = responses;
    this.end = end;
  }

  @Override
  public boolean hasNext() {
    return !ended;
  }

  @Override
  public Optional<JsonNode> next() {
    if (unread.isEmpty()) {
      ended = !jobs.hasNext();
      unread.addAll(ended ? List.of(end) : responses.apply(jobs.next()));
    }
    return Optional.ofNullable(unread.poll());
  }
}
