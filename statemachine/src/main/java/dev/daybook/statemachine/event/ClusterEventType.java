package dev.daybook.statemachine.event;

/** The kinds of cluster event. A code is part of the stored format: never change or reuse one. */
public enum ClusterEventType {
  RESTART(64, "restart"),
  SHUTDOWN(65, "shutdown"),
  CONFIGURE(66, "configure"),
  CLOCK_STEP(67, "clock-step"),
  RESOURCE_DEFINE(68, "resource-define"),
  UP(69, "up"),
  DOWN(70, "down"),
  DRAIN(71, "drain"),
  UNDRAIN(72, "undrain"),
  SHRINK(73, "shrink"),
  GROW(74, "grow"),
  QUEUE_START(75, "queue-start"),
  QUEUE_STOP(76, "queue-stop"),
  QUEUE_ENABLE(77, "queue-enable"),
  QUEUE_DISABLE(78, "queue-disable"),
  RESERVATION_ADD(79, "reservation-add"),
  RESERVATION_DELETE(80, "reservation-delete"),
  PROPERTY_ADD(81, "property-add"),
  PROPERTY_REMOVE(82, "property-remove"),
  RESOURCE_UPDATE(83, "resource-update"),
  HOUSEKEEPING_START(84, "housekeeping-start"),
  HOUSEKEEPING_FINISH(85, "housekeeping-finish"),
  HOUSEKEEPING_RELEASE(86, "housekeeping-release");

  private final int code;
  private final String eventName;

  ClusterEventType(int code, String eventName) {
    this.code = code;
    this.eventName = eventName;
  }

  public int code() {
    return code;
  }

  public String eventName() {
    return eventName;
  }
}
