package dev.daybook.statemachine.event;

/** Something that happened. It records the outcome, so that replay needs no policy and no clock. */
public sealed interface Event permits JobEvent, ClusterEvent {
  /** The name under which eventlogs and monitoring show it. */
  String eventName();
}
