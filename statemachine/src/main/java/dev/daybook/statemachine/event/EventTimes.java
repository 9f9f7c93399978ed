package dev.daybook.statemachine.event;

import java.time.Duration;

/** Moves the instants that events mention, between the journal's time and the wall clock's. */
public final class EventTimes {

  private EventTimes() {}

  public static JobEvent shifted(JobEvent event, Duration offset) {
    if (offset.isZero()) {
      return event;
    }
    return switch (event.type()) {
      case ALLOC -> new JobEvent.Alloc(((JobEvent.Alloc) event).resources().shifted(offset));
      case RESOURCE_UPDATE ->
          new JobEvent.ResourceUpdate(((JobEvent.ResourceUpdate) event).expiration().plus(offset));
      case ESTIMATE -> new JobEvent.Estimate(((JobEvent.Estimate) event).start().plus(offset));
      case DISPATCH -> {
        var hold = (JobEvent.Dispatch) event;
        yield new JobEvent.Dispatch(hold.resources().shifted(offset), hold.victims());
      }
      case DISPATCH_REJECT -> {
        var reject = (JobEvent.DispatchReject) event;
        yield new JobEvent.DispatchReject(
            reject.reason(), reject.refusals(), reject.retryAt().plus(offset));
      }
      case PREEMPT -> {
        var preempt = (JobEvent.Preempt) event;
        yield new JobEvent.Preempt(
            preempt.mode(), preempt.by(), preempt.actAt().plus(offset), preempt.userid());
      }
      case REQUEUE -> {
        var link = (JobEvent.Requeue) event;
        yield new JobEvent.Requeue(
            link.from(), link.to(), link.first(), link.firstSubmitted().plus(offset));
      }
      case FINISH -> {
        var finish = (JobEvent.Finish) event;
        yield new JobEvent.Finish(finish.status(), finish.endedAt().plus(offset));
      }
      default -> event;
    };
  }

  public static ClusterEvent shifted(ClusterEvent event, Duration offset) {
    if (event instanceof ClusterEvent.Restart restart) {
      return new ClusterEvent.Restart(restart.downSince().plus(offset), restart.clockOffset());
    }
    if (event instanceof ClusterEvent.Reservation window) {
      return new ClusterEvent.Reservation(
          window.name(),
          window.nodelist(),
          window.start().plus(offset),
          window.end().plus(offset),
          window.users(),
          window.reason(),
          window.userid());
    }
    return event;
  }

  public static Entry shifted(Entry entry, Duration offset) {
    return entry instanceof Entry.OfJob ofJob
        ? new Entry.OfJob(ofJob.id(), shifted(ofJob.event(), offset))
        : new Entry.OfCluster(shifted(((Entry.OfCluster) entry).event(), offset));
  }
}
