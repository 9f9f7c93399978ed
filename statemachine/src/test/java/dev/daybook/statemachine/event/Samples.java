package dev.daybook.statemachine.event;

import dev.daybook.statemachine.event.JobEvent.Plain;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobMachine;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Request;
import dev.daybook.statemachine.jobspec.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An event of each type. The switches stop compiling when a type is added without one. */
public final class Samples {
  public static final Timestamp TIME = new Timestamp(1_700_000_000_000_001L);

  private Samples() {}

  public static Jobspec jobspec(boolean exclusive) {
    var request =
        new Request(
            2,
            3,
            4,
            1,
            1024,
            exclusive,
            -1,
            Constraint.fromJson(Json.parse("{\"properties\":[\"p\"]}")));
    return new Jobspec(
        request,
        6,
        Duration.ofSeconds(60),
        "batch",
        "bank",
        "a",
        true,
        Duration.ofSeconds(5),
        new Simulation(Duration.ofSeconds(1), 256),
        "app",
        "{}");
  }

  public static JobEvent.Submit submit(boolean exclusive) {
    return new JobEvent.Submit(
        1000, 16, 0, jobspec(exclusive), "né", -1, new SecretsRef(1L << 32, -7));
  }

  public static ResourceSet.Share share(int rank, String cores) {
    return new ResourceSet.Share(rank, "n" + rank, IdSet.parse(cores), IdSet.EMPTY, 10);
  }

  public static JobEvent.Alloc alloc(ResourceSet.Share... shares) {
    return new JobEvent.Alloc(
        new ResourceSet(
            List.of(shares), 1, Map.of("p", IdSet.of(shares[0].rank())), TIME, Timestamp.NEVER));
  }

  /** Hosts of four cores, ranked as given, two to a rack. */
  public static ClusterEvent define(String hostlist) {
    List<Inventory.Host> hosts = new ArrayList<>();
    for (String name : Hostlist.expand(hostlist)) {
      var traits =
          new Inventory.Traits(
              IdSet.range(0, 3),
              IdSet.EMPTY,
              IdSet.of(0),
              100,
              "r" + hosts.size() / 2,
              List.of("p"),
              false);
      hosts.add(new Inventory.Host(hosts.size(), name, traits));
    }
    return new ClusterEvent.ResourceDefine(new Inventory(hosts));
  }

  public static JobEvent of(JobEventType type) {
    return switch (type) {
      case SUBMIT -> submit(false);
      case VALIDATE,
          INVALIDATE,
          DEPEND,
          FLUX_RESTART,
          START,
          FREE,
          CLEAN,
          PURGE,
          DISPLACE,
          RESUME_REQUEST,
          RESUME ->
          Plain.valueOf(type.name());
      case DEPENDENCY_ADD -> new JobEvent.DependencyAdd("singleton");
      case DEPENDENCY_REMOVE -> new JobEvent.DependencyRemove("singleton");
      case PRIORITY -> new JobEvent.Priority(JobEvent.Priority.MAX);
      case URGENCY -> new JobEvent.Urgency(31, 1000);
      case JOBSPEC_UPDATE -> new JobEvent.JobspecUpdate("{\"a\":1}", jobspec(true));
      case ALLOC -> alloc(share(0, "0-1,3"), share(1, "0-1,3"), share(2, "2"));
      case RESOURCE_UPDATE -> new JobEvent.ResourceUpdate(TIME);
      case ESTIMATE -> new JobEvent.Estimate(TIME);
      case DISPATCH ->
          new JobEvent.Dispatch(alloc(share(0, "0")).resources(), List.of(new JobId(5)));
      case DISPATCH_REJECT -> new JobEvent.DispatchReject("why", 2, TIME);
      case PREEMPT -> new JobEvent.Preempt(PreemptMode.SUSPEND, new JobId(5), TIME, 7);
      case SUSPEND -> new JobEvent.Suspend(true);
      case REQUEUE -> new JobEvent.Requeue(new JobId(5), new JobId(6), new JobId(4), TIME);
      case PROLOG_START -> new JobEvent.PrologStart("pro");
      case PROLOG_FINISH -> new JobEvent.PrologFinish("pro", 1);
      case FINISH -> new JobEvent.Finish(256);
      case EPILOG_START -> new JobEvent.EpilogStart("epi");
      case EPILOG_FINISH -> new JobEvent.EpilogFinish("epi", -1);
      case RELEASE -> JobEvent.Release.ALL;
      case EXCEPTION -> new JobEvent.Raised("exec", 0, "why", 1000, 11);
      case SET_FLAGS -> new JobEvent.SetFlags(List.of("debug"));
      case VOLATILE_MEMO -> new JobEvent.Memo("{\"k\":2}", true);
      case USAGE -> new JobEvent.Measured(Duration.ofMillis(1500), 1 << 20);
      case IMPORT ->
          new JobEvent.Imported(
              "7_1", "ann", 2, 6, 1, 1 << 20, List.of(4, 2), 0.5, UnknownFact.CORE_IDS.bit());
      case MEMO -> new JobEvent.Memo("{\"k\":1}");
      case OTHER -> new JobEvent.Other("debug.x", "{}");
    };
  }

  public static ClusterEvent of(ClusterEventType type) {
    return switch (type) {
      case RESTART -> new ClusterEvent.Restart(TIME);
      case SHUTDOWN -> new ClusterEvent.Shutdown();
      case RESERVATION_ADD ->
          new ClusterEvent.Reservation(
              "fans", "n[0-1]", TIME, TIME.plus(Duration.ofHours(1)), List.of(7L), "why", 0);
      case RESERVATION_DELETE -> new ClusterEvent.ReservationDelete("fans", "ended", 0);
      case CONFIGURE -> new ClusterEvent.Configure(List.of("batch"), Duration.ofDays(7), "{}");
      case CLOCK_STEP -> new ClusterEvent.ClockStep(Duration.ofSeconds(-2));
      case RESOURCE_DEFINE -> define("n[0-2]");
      case PROPERTY_ADD, PROPERTY_REMOVE ->
          new ClusterEvent.PropertyChange(type, "fast", IdSet.of(1), "n1");
      case RESOURCE_UPDATE -> new ClusterEvent.ResourceUpdate(TIME);
      case HOUSEKEEPING_START ->
          new ClusterEvent.HousekeepingStart(
              new JobId(5), 7, alloc(share(1, "0-1")).resources(), true);
      case HOUSEKEEPING_FINISH, HOUSEKEEPING_RELEASE ->
          new ClusterEvent.HousekeepingChange(type, new JobId(5), IdSet.of(1), "n1", "why");
      case UP, DOWN, DRAIN, UNDRAIN, SHRINK, GROW ->
          new ClusterEvent.NodeChange(type, IdSet.of(1), "n1", "why", 1, 7);
      case QUEUE_START, QUEUE_STOP, QUEUE_ENABLE, QUEUE_DISABLE ->
          new ClusterEvent.QueueChange(type, "batch", "why", 7);
    };
  }

  /** A job that went the usual way as far as a state, with one dependency left open. */
  public static Job jobIn(JobState state, long id) {
    Job job =
        JobMachine.apply(
            JobMachine.create(new JobId(id), TIME, submit(false)),
            TIME,
            of(JobEventType.DEPENDENCY_ADD));
    var path =
        List.of(
                JobEventType.VALIDATE,
                JobEventType.DEPEND,
                JobEventType.PRIORITY,
                JobEventType.ALLOC,
                JobEventType.FINISH,
                JobEventType.CLEAN)
            .iterator();
    while (job.state() != state) {
      job = JobMachine.apply(job, TIME.plus(Duration.ofSeconds(id)), of(path.next()));
    }
    return job;
  }
}
