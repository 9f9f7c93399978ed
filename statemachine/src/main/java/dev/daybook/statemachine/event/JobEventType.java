package dev.daybook.statemachine.event;

/** The kinds of job event. A code is part of the stored format: never change or reuse one. */
public enum JobEventType {
  SUBMIT(1, "submit"),
  VALIDATE(2, "validate"),
  INVALIDATE(3, "invalidate"),
  DEPENDENCY_ADD(4, "dependency-add"),
  DEPENDENCY_REMOVE(5, "dependency-remove"),
  DEPEND(6, "depend"),
  PRIORITY(7, "priority"),
  URGENCY(8, "urgency"),
  FLUX_RESTART(9, "flux-restart"),
  JOBSPEC_UPDATE(10, "jobspec-update"),
  ALLOC(11, "alloc"),
  RESOURCE_UPDATE(12, "resource-update"),
  PROLOG_START(13, "prolog-start"),
  PROLOG_FINISH(14, "prolog-finish"),
  START(15, "start"),
  FINISH(16, "finish"),
  EPILOG_START(17, "epilog-start"),
  EPILOG_FINISH(18, "epilog-finish"),
  RELEASE(19, "release"),
  FREE(20, "free"),
  CLEAN(21, "clean"),
  EXCEPTION(22, "exception"),
  SET_FLAGS(23, "set-flags"),
  MEMO(24, "memo"),
  /** Debug events, and any whose name RFC 21 does not list. */
  OTHER(25, ""),
  /** Ours: an inactive job leaves memory. */
  PURGE(26, "purge"),
  /** Under the name by which Flux's journal gives a scheduler's notes. */
  ESTIMATE(27, "annotations"),
  // The rest are ours too. None adds an edge to RFC 21's diagram.
  DISPATCH(28, "dispatch"),
  DISPATCH_REJECT(29, "dispatch-reject"),
  PREEMPT(30, "preempt"),
  SUSPEND(31, "suspend"),
  RESUME_REQUEST(32, "resume-request"),
  RESUME(33, "resume"),
  REQUEUE(34, "requeue"),
  /**
   * Only in imported histories: Flux gave the job's cores to another before this one freed them.
   */
  DISPLACE(35, "displace"),
  /** A memo that joins no eventlog, and lasts until the next restart. */
  VOLATILE_MEMO(36, "memo"),
  USAGE(37, "usage"),
  /** Only in histories from the logs of other systems. */
  IMPORT(38, "import");

  private final int code;
  private final String eventName;

  JobEventType(int code, String eventName) {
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
