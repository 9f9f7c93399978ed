package dev.daybook.statemachine.state;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.resource.NodeStatus;
import java.util.List;
import java.util.Map;

/** The whole state at one instant, immutable. What it leaves out of {@link State} is derived. */
public record StateCut(
    Jobs jobs,
    Inventory inventory,
    Map<String, NodeStatus> nodes,
    Map<String, QueueStatus> queues,
    Map<String, ClusterEvent.Reservation> reservations,
    Map<Usage.Payer, Usage.Amount> usage,
    ClusterEvent.Configure configuration,
    Timestamp origin,
    Timestamp time,
    ClockOffsets clock,
    JobId lastId,
    long purged,
    Timestamp expiration,
    List<Housekeeping> housekeeping) {}
