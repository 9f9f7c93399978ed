package dev.daybook.backend.rpc.jobcontrol;

import java.util.regex.Pattern;

/** The topics of a job's shell, which each mode serves in its own way. */
public final class ShellTopics {
  /** Takes a job's standard input. Its group is the job's id. */
  public static final Pattern STDIN = Pattern.compile("\\d+-shell-(\\w+)\\.stdin");

  /** Attaches to the terminal of a job's first task. Its group is the job's id. */
  public static final Pattern TERMINAL = Pattern.compile("\\d+-shell-(\\w+)\\.terminus\\.0");

  private ShellTopics() {}
}
