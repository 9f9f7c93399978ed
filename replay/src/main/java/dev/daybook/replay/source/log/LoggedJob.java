package dev.daybook.replay.source.log;

import java.util.List;

/** One attempt of a job, as a reader finds it in a log. Times are seconds since 1970. */
public final class LoggedJob {
  /** For a time that has not come, and for any number that the log does not give. */
  public static final long NONE = -1;

  /** The id as its own system shows it. */
  public String sourceId = "";

  /** Another id that its users know it by, or empty. */
  public String alias = "";

  public String cluster = "";

  /** The number in its id, which the jobs of an array share. */
  public long number;

  public boolean isInArray;

  /** What tells it from other jobs with the same number. */
  public int index = (int) NONE;

  public String user = "";
  public long userid = NONE;
  public String bank = "";
  public String queue = "";
  public String name = "";
  public long priority = NONE;

  public long submitted = NONE;
  public long eligible = NONE;
  public long started = NONE;
  public long ended = NONE;
  public boolean knowsWait = true;

  /** How long it computed, where that may be less than the time from its start to its end. */
  public long ranSeconds = NONE;

  /** Zero if it had none. */
  public long limitSeconds = NONE;

  public int nodes;
  public long cores;
  public long gpus = NONE;
  public long memoryBytes;

  /** A hostlist, or empty. */
  public String hosts = "";

  /** In the order of {@link #hosts}, or empty. */
  public List<Integer> coresByHost = List.of();

  public int waitStatus = (int) NONE;

  /** The type of the exception that ended it, or empty. */
  public String exception = "";

  public String note = "";
  public long cpuMicros;
  public long maxRssBytes;

  public void endWith(String exceptionType, String why) {
    exception = exceptionType;
    note = why;
  }
}
