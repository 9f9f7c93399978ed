package dev.daybook.statemachine.state;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobCounts;
import dev.daybook.statemachine.job.JobMachine;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.JobTable;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Jobs, resources and queues: a fold over the journal. Live work, restart and replay all build it
 * through {@code apply}. One thread owns it; others read a {@link #cut}.
 */
public final class State implements StateView {
  private final JobTable jobs = new JobTable();
  private final JobspecPool jobspecs = new JobspecPool();
  private final JobCounts counts = new JobCounts();
  private final Usage usage = new Usage();
  private final JobMemory memory = new JobMemory();
  private final Map<String, JobCounts> countsByQueue = new HashMap<>();
  private final Map<Map.Entry<Long, String>, Integer> arraySizes = new HashMap<>();
  private final Set<JobId> occupants = new LinkedHashSet<>();
  private final Set<JobId> withVolatileMemos = new HashSet<>();
  private final Map<String, QueueStatus> queues = new TreeMap<>();
  private final Map<String, ClusterEvent.Reservation> reservations = new TreeMap<>();

  private final Map<JobId, Housekeeping> housekeeping = new TreeMap<>();
  private ResourceGraph resources = new ResourceGraph(Inventory.EMPTY, Map.of());
  private ClusterEvent.Configure configuration =
      new ClusterEvent.Configure(List.of(), Duration.ZERO, "{}");
  private Timestamp origin = Timestamp.NEVER;
  private Timestamp time = Timestamp.EPOCH;
  private ClockOffsets clock = ClockOffsets.NONE;
  private Timestamp expiration = Timestamp.NEVER;
  private JobId lastId = new JobId(0);
  private long purged;
  private long events;

  /** The state before any event. */
  public State() {}

  /** The state of a snapshot, before its jobs are restored. */
  State(StateCut cut) {
    resources = new ResourceGraph(cut.inventory(), cut.nodes());
    queues.putAll(cut.queues());
    reservations.putAll(cut.reservations());
    usage.amounts().putAll(cut.usage());
    configuration = cut.configuration();
    origin = cut.origin();
    time = cut.time();
    clock = cut.clock();
    lastId = cut.lastId();
    purged = cut.purged();
    expiration = cut.expiration();
    cut.housekeeping().forEach(held -> replaceHousekeeping(null, held));
  }

  void restore(Job job) {
    if (jobs.find(job.id()) != null) {
      throw new IllegalEventException("job " + job.id() + " is given twice");
    }
    Timestamp ended = job.entered(JobState.INACTIVE);
    replace(null, JobMachine.withClock(job, ended == null ? clock : clock.asOf(ended)));
  }

  /** Applies a whole record. */
  public void apply(Transaction transaction) {
    for (int index = 0; index < transaction.entries().size(); index++) {
      Entry entry = transaction.entries().get(index);
      if (entry instanceof Entry.OfJob ofJob) {
        apply(transaction.timeOf(index), ofJob.id(), ofJob.event());
      } else {
        apply(transaction.timeOf(index), ((Entry.OfCluster) entry).event());
      }
    }
  }

  /**
   * Applies a job's event and returns the job as it leaves it.
   *
   * @throws IllegalEventException if it cannot happen now; nothing is changed then
   */
  public Job apply(Timestamp at, JobId id, JobEvent event) {
    Job before = jobs.find(id);
    Timestamp befell = before == null ? at : JobMachine.timeOf(before, at, event);
    Job after = before == null ? create(at, id, event) : JobMachine.apply(before, befell, event);
    replace(before, after);
    if (before != null && before.isComputing() && !after.isComputing()) {
      usage.charge(before, befell, configuration.usageHalfLife());
    }
    if (event.type() == JobEventType.INVALIDATE || event.type() == JobEventType.PURGE) {
      jobs.remove(id);
      withVolatileMemos.remove(id);
      memory.replace(after, null);
      countInArray(after, -1);
      count(after, -1);
      purged += event.type() == JobEventType.PURGE ? 1 : 0;
    }
    advanceTo(at);
    return after;
  }

  public void apply(Timestamp at, ClusterEvent event) {
    switch (event.type()) {
      case RESTART -> {
        setClockOffset(at, ((ClusterEvent.Restart) event).clockOffset());
        usage.forgetFaded(at, configuration.usageHalfLife());
        withVolatileMemos.forEach(id -> replace(job(id), JobMachine.withoutVolatileMemos(job(id))));
        withVolatileMemos.clear();
      }
      case CLOCK_STEP -> setClockOffset(at, ((ClusterEvent.ClockStep) event).offset());
      case SHUTDOWN -> {}
      case HOUSEKEEPING_START -> {
        var start = (ClusterEvent.HousekeepingStart) event;
        replaceHousekeeping(housekeeping.get(start.job()), Housekeeping.begun(start, at));
      }
      case HOUSEKEEPING_FINISH, HOUSEKEEPING_RELEASE -> {
        var change = (ClusterEvent.HousekeepingChange) event;
        Housekeeping before = housekeeping.get(change.job());
        if (before == null) {
          throw new IllegalEventException("job " + change.job() + " has no housekeeping");
        }
        replaceHousekeeping(before, before.after(change, at));
      }
      case RESOURCE_UPDATE -> expiration = ((ClusterEvent.ResourceUpdate) event).expiration();
      case PROPERTY_ADD, PROPERTY_REMOVE -> resources.apply((ClusterEvent.PropertyChange) event);
      case RESERVATION_ADD ->
          reservations.put(
              ((ClusterEvent.Reservation) event).name(), (ClusterEvent.Reservation) event);
      case RESERVATION_DELETE ->
          reservations.remove(((ClusterEvent.ReservationDelete) event).name());
      case CONFIGURE -> configuration = (ClusterEvent.Configure) event;

      case RESOURCE_DEFINE -> define(((ClusterEvent.ResourceDefine) event).inventory());
      case UP, DOWN, DRAIN, UNDRAIN, SHRINK, GROW ->
          resources.apply(at, (ClusterEvent.NodeChange) event);
      case QUEUE_START, QUEUE_STOP, QUEUE_ENABLE, QUEUE_DISABLE -> {
        var change = (ClusterEvent.QueueChange) event;
        queues.put(change.queue(), queue(change.queue()).after(change));
      }
    }
    advanceTo(at);
  }

  private void setClockOffset(Timestamp at, Duration offset) {
    if (!offset.equals(clock.current())) {
      clock = clock.after(at, offset);
      cutJobs().stream()
          .filter(
              job -> !Objects.requireNonNullElse(job.entered(JobState.INACTIVE), at).isBefore(at))
          .forEach(job -> jobs.put(JobMachine.withClock(job, clock)));
    }
  }

  /** Puts a job's new value in place, with all that is derived from it. */
  @SuppressWarnings("ReferenceEquality") // Comparing the shares would cost as much as moving them.
  private void replace(@Nullable Job before, Job after) {
    Occupancy occupied = before == null ? null : before.occupancy();
    if (occupied != after.occupancy()) {
      resources.move(after.id(), occupied, after.occupancy());
      if (after.occupancy() == null) {
        occupants.remove(after.id());
      } else {
        occupants.add(after.id());
      }
    }
    if (before == null) {
      count(after, +1);
      countInArray(after, +1);
    } else if (before.state() != after.state() || before.jobspec() != after.jobspec()) {
      count(before, -1);
      count(after, +1);
    }
    if (after.hasVolatileMemos()) {
      withVolatileMemos.add(after.id());
    }
    memory.replace(before, after);
    jobs.put(after);
  }

  private void replaceHousekeeping(@Nullable Housekeeping before, Housekeeping after) {
    if (before == null || !before.held().equals(after.held())) {
      resources.move(null, before == null ? null : before.occupancy(), after.occupancy());
    }
    housekeeping.compute(after.job(), (job, old) -> after.held().isEmpty() ? null : after);
  }

  private Job create(Timestamp at, JobId id, JobEvent event) {
    if (!(event instanceof JobEvent.Submit submit)) {
      throw new IllegalEventException(
          "job " + id + ": " + event.eventName() + " comes before submit");
    }
    lastId = id.compareTo(lastId) > 0 ? id : lastId;
    return JobMachine.withClock(
        JobMachine.create(id, at, submit.withJobspec(jobspecs.share(submit.jobspec()))), clock);
  }

  private void define(Inventory inventory) {
    resources = new ResourceGraph(inventory, resources.statuses());
    occupants.forEach(id -> resources.move(id, null, job(id).occupancy()));
    housekeeping.values().forEach(held -> resources.move(null, null, held.occupancy()));
  }

  private void count(Job job, int change) {
    counts.add(job, change);
    countsByQueue.computeIfAbsent(job.queue(), unused -> new JobCounts()).add(job, change);
  }

  private void countInArray(Job job, int change) {
    String array = job.jobspec().arrayId();
    if (array != null) {
      arraySizes.merge(
          Map.entry(job.userid(), array),
          change,
          (size, more) -> size + more == 0 ? null : size + more);
    }
  }

  private void advanceTo(Timestamp at) {
    events++;
    origin = Timestamp.min(origin, at);
    time = Timestamp.max(time, at);
  }

  @Override
  public Jobs jobs() {
    return jobs;
  }

  @Override
  public Job job(JobId id) {
    return requireNonNull(jobs.find(id));
  }

  @Override
  public Stream<Job> holders() {
    return occupants.stream().map(this::job).filter(Job::holdsResources);
  }

  @Override
  public Map<Usage.Payer, Double> usage(Timestamp now) {
    return usage.at(now, configuration.usageHalfLife(), holders().filter(Job::isComputing));
  }

  @Override
  public boolean hasArray(long userid, String id) {
    return arraySizes.containsKey(Map.entry(userid, id));
  }

  @Override
  public long jobBytes() {
    return memory.bytes();
  }

  @Override
  public Job latestAttempt(Job job) {
    Job latest = job;
    for (Job next; latest.successor() != null && (next = jobs.find(latest.successor())) != null; ) {
      latest = next;
    }
    return latest;
  }

  @Override
  public JobCounts counts() {
    return counts;
  }

  @Override
  public JobCounts counts(String queue) {
    return countsByQueue.getOrDefault(queue, new JobCounts());
  }

  @Override
  public JobId lastId() {
    return lastId;
  }

  @Override
  public long purged() {
    return purged;
  }

  @Override
  public long eventsApplied() {
    return events;
  }

  @Override
  public ResourceGraph resources() {
    return resources;
  }

  @Override
  public Timestamp expiration() {
    return expiration;
  }

  @Override
  public Timestamp endOfInstance() {
    return expiration.minus(clockOffset());
  }

  @Override
  public ClusterEvent.Configure configuration() {
    return configuration;
  }

  @Override
  public QueueStatus queue(String name) {
    return queues.getOrDefault(name, QueueStatus.OPEN);
  }

  @Override
  public Map<JobId, Housekeeping> housekeeping() {
    return Collections.unmodifiableMap(housekeeping);
  }

  @Override
  public boolean hasChanged(String queue) {
    return queues.containsKey(queue);
  }

  @Override
  public Map<String, ClusterEvent.Reservation> reservations() {
    return Collections.unmodifiableMap(reservations);
  }

  @Override
  public Timestamp origin() {
    return origin;
  }

  @Override
  public Timestamp time() {
    return time;
  }

  @Override
  public Duration clockOffset() {
    return clock.current();
  }

  @Override
  public ClockOffsets clock() {
    return clock;
  }

  @Override
  public Set<String> queuesWithJobs() {
    return Collections.unmodifiableSet(countsByQueue.keySet());
  }

  @Override
  public Jobs cutJobs() {
    return jobs.cut();
  }

  @Override
  public StateCut cut() {
    return new StateCut(
        jobs.cut(),
        resources.inventory(),
        resources.statuses(),
        Map.copyOf(queues),
        Map.copyOf(reservations),
        Map.copyOf(usage.amounts()),
        configuration,
        origin,
        time,
        clock,
        lastId,
        purged,
        expiration,
        List.copyOf(housekeeping.values()));
  }
}
