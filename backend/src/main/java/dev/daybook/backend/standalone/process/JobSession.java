package dev.daybook.backend.standalone.process;

import dev.daybook.backend.host.SystemTools;
import dev.daybook.backend.standalone.process.ProcessTable.Entry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A job's processes: the session that its supervisor leads. For the watcher thread only. */
final class JobSession {
  private final ProcessTable table;
  private final ProcessIdentity supervisor;
  private final String mark;
  private boolean recognised;
  private boolean frozen;

  /** The mark is a {@code name=value} that only this job's tasks are started with. */
  JobSession(ProcessTable table, ProcessIdentity supervisor, String mark) {
    this.table = table;
    this.supervisor = supervisor;
    this.mark = mark;
  }

  boolean isFromAnotherBoot() {
    return !supervisor.bootId().equals(table.bootId());
  }

  boolean isSupervised() throws IOException {
    Optional<Entry> leader = leader().filter(this::isSupervisor);
    recognised |= leader.isPresent();
    return leader.filter(Entry::isAlive).isPresent();
  }

  /**
   * The job's live processes. Linux does not reuse a pid while a session bears it, so a session
   * that we have kept in sight is ours. One that lost its leader while nobody watched could be a
   * stranger's, and has to show the job's mark.
   */
  List<Entry> members(long sinceNanos) throws IOException {
    if (isFromAnotherBoot() || leader().filter(other -> !isSupervisor(other)).isPresent()) {
      return List.of();
    }
    List<Entry> members = table.session(supervisor.pid(), sinceNanos);
    recognised = recognised || members.stream().anyMatch(m -> table.hasVariable(m.pid(), mark));
    return recognised ? members : List.of();
  }

  /** A process that has not been stopped, if there is one. */
  Optional<Entry> anyRunning(long sinceNanos) throws IOException {
    for (Entry member : members(sinceNanos)) {
      if (!table.isHalted(member.pid())) {
        return Optional.of(member);
      }
    }
    return Optional.empty();
  }

  /** Sends a signal, by name or number, to every process group. The supervisor ignores it. */
  void signal(String signal, long sinceNanos) throws IOException {
    List<String> targets =
        members(sinceNanos).stream().map(m -> "-" + m.group()).distinct().toList();
    if (!targets.isEmpty()) {
      SystemTools.kill(signal, targets);
    }
  }

  /**
   * Kills all but the supervisor, which is left to record the tasks' status. They are stopped
   * first, so that none takes the death of its feeder for the end of its input.
   */
  void killTasks(long sinceNanos) throws IOException {
    boolean first = !frozen;
    if (first) {
      signal("STOP", sinceNanos);
      frozen = true;
    }
    members(sinceNanos).stream().filter(m -> !isSupervisor(m)).forEach(JobSession::kill);
    if (leader().filter(this::isSupervisor).filter(s -> first || s.isStopped()).isPresent()) {
      SystemTools.kill("CONT", List.of(Long.toString(supervisor.pid())));
    }
  }

  void killAll(long sinceNanos) throws IOException {
    members(sinceNanos).forEach(JobSession::kill);
  }

  private static void kill(Entry process) {
    ProcessHandle.of(process.pid()).ifPresent(ProcessHandle::destroyForcibly);
  }

  private Optional<Entry> leader() throws IOException {
    return isFromAnotherBoot() ? Optional.empty() : table.find(supervisor.pid());
  }

  private boolean isSupervisor(Entry process) {
    return process.pid() == supervisor.pid() && process.startTicks() == supervisor.startTicks();
  }
}
