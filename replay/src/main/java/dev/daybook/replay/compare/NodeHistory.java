package dev.daybook.replay.compare;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.EventJson;
import dev.daybook.statemachine.event.EventTimes;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Everything that ran on one node and happened to it in a period, as RFC 18 entries in order. A
 * job's have its {@code id} and {@code job_name}. The jobs that were already on the node come
 * first, by their {@code alloc}.
 */
public final class NodeHistory implements Observer {
  private final String host;
  private final Timestamp since;
  private final List<ObjectNode> entries = new ArrayList<>();
  private final Set<JobId> guests = new LinkedHashSet<>();
  private State state = new State();
  private boolean opened;
  private boolean known;

  private NodeHistory(String host, Timestamp since) {
    this.host = host;
    this.since = since;
  }

  public static List<ObjectNode> of(History history, String host, Timestamp since, Until until)
      throws IOException {
    NodeHistory story = new NodeHistory(host, since);
    State end = history.read(Until.time(since), until, story);
    story.beforeRecord(Timestamp.NEVER);
    if (!story.known && end.resources().find(host) == null) {
      throw new FormatException(
          "no node is named "
              + FormatException.quote(host)
              + " by then; see daybook replay resources");
    }
    return story.entries;
  }

  @Override
  public void begin(State start) {
    state = start;
    start.holders().filter(this::isHere).forEach(job -> guests.add(job.id()));
  }

  @Override
  public void beforeRecord(Timestamp time) {
    if (!opened && !time.isBefore(since)) {
      opened = true;
      guests.stream()
          .map(state::job)
          .forEach(
              job ->
                  add(
                      job,
                      requireNonNull(job.entered(JobState.RUN)),
                      new JobEvent.Alloc(job.grantedResources())));
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.ALLOC && isHere(after)) {
      known = true;
      guests.add(after.id());
    }
    boolean tells =
        switch (event.type()) {
          case ALLOC, EXCEPTION, FINISH, PREEMPT, SUSPEND, RESUME, FREE -> true;
          default -> false;
        };
    if (opened && tells && guests.contains(after.id())) {
      add(after, state.time(), event);
    }
    if (!after.holdsResources()) {
      guests.remove(after.id());
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    known |= state.resources().find(host) != null;
    boolean concerns =
        switch (event.type()) {
          case UP, DOWN, DRAIN, UNDRAIN, SHRINK, GROW ->
              Hostlist.expand(((ClusterEvent.NodeChange) event).nodelist()).contains(host);
          case PROPERTY_ADD, PROPERTY_REMOVE ->
              Hostlist.expand(((ClusterEvent.PropertyChange) event).nodelist()).contains(host);
          case RESERVATION_ADD ->
              Hostlist.expand(((ClusterEvent.Reservation) event).nodelist()).contains(host);
          case RESTART, SHUTDOWN -> known;
          default -> false;
        };
    if (opened && concerns) {
      entries.add(
          EventJson.of(
              state.clock().toWall(state.time()), EventTimes.shifted(event, state.clockOffset())));
    }
  }

  private void add(Job job, Timestamp time, JobEvent event) {
    ObjectNode entry =
        new Job.Logged(time, event)
            .shifted(state.clock().asOf(time).current())
            .toJson()
            .put("job_name", job.name());
    if (job.imported() != null) {
      entry.put("source_id", job.imported().sourceId());
      // A log names the hosts, and not the cores.
      if (event.type() == JobEventType.ALLOC) {
        entry.remove("context");
      }
    }
    entries.add(entry.set("id", job.id().toJson()));
  }

  private boolean isHere(Job job) {
    return job.resources().shares().stream().anyMatch(share -> share.host().equals(host));
  }
}
