package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.SpoolEventlogEntries.entry;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A job's {@code guest.exec.eventlog}, derived from the spool. Any thread may call it. */
public final class ExecEventlog {
  /** The supervisor reports a task that a signal killed as this plus the signal. */
  private static final int SIGNALLED = 128;

  private static final int MAX_SIGNAL = 64;

  private ExecEventlog() {}

  /**
   * The entries so far, of which a later call gives the same and more. The last of all is {@code
   * done}. There are none for a job that this executor has not taken up.
   */
  public static List<ObjectNode> entries(Path spool, JobId id) throws IOException {
    Spool job = new Spool(spool, id);
    // Looked at first, so that whatever led up to it is seen too.
    boolean done = Files.exists(job.done());
    List<ObjectNode> entries = new ArrayList<>();
    if (!job.isClaimed()) {
      return entries;
    }
    entries.add(entry(job.claim(), "init"));
    if (job.supervisor().isPresent()) {
      entries.add(entry(job.claim(), "starting"));
    }
    Optional<TaskLayout> layout = TaskLayout.read(job);
    if (layout.isPresent()) {
      entries.add(entry(job.started(), "shell.init", shell(id, layout.get())));
      entries.add(entry(job.started(), "shell.start", taskmap(layout.get().tasksPerNode())));
    }
    if (done) {
      OptionalInt status = job.readStatus();
      if (status.isPresent() && layout.isPresent()) {
        if (job.readError().isEmpty()
            && job.readNotes().stream().noneMatch(note -> note.type().equals("exec"))) {
          entries.add(
              entry(job.status(), "shell.task-exit", taskExit(layout.get(), status.getAsInt())));
        }
        ObjectNode exit =
            Json.object()
                .put("rank", layout.get().leaderRank())
                .put("wait_status", status.getAsInt());
        entries.add(entry(job.status(), "shell-exit", exit));
      }
      if (status.isPresent()) {
        entries.add(
            entry(job.status(), "complete", Json.object().put("status", status.getAsInt())));
      }
      entries.add(entry(job.done(), "done"));
    }
    return entries;
  }

  public static boolean hasStarted(Path spool, JobId id) {
    return new Spool(spool, id).hasStarted();
  }

  /**
   * The spool keeps only the worst of the tasks' statuses. That is the first task's if it is alone
   * or all succeeded; otherwise the task goes unnamed.
   */
  private static ObjectNode taskExit(TaskLayout layout, int status) {
    ObjectNode context = Json.object();
    if (layout.size() == 1 || status == 0) {
      context.put("localid", 0).put("rank", 0);
    }
    int code = status >> 8;
    int signal = code > SIGNALLED && code <= SIGNALLED + MAX_SIGNAL ? code - SIGNALLED : 0;
    return context
        .put("state", "Exited")
        .put("wait_status", signal == 0 ? status : signal)
        .put("signaled", signal)
        .put("exitcode", code);
  }

  private static ObjectNode shell(JobId id, TaskLayout layout) {
    ObjectNode context =
        Json.object()
            .put("service", layout.userid() + "-shell-" + id.f58Plain())
            .put("leader-rank", layout.leaderRank())
            .put("size", layout.tasksPerNode().size());
    return layout.isInteractive() ? context.put("pty", "terminus.0").put("capture", 1) : context;
  }

  /**
   * RFC 34: a block of first node, nodes, tasks on each and repeats, for each run of like nodes.
   */
  private static ObjectNode taskmap(List<Integer> tasksPerNode) {
    ObjectNode context = Json.object();
    ArrayNode blocks = context.putObject("taskmap").put("version", 1).putArray("map");
    int first = 0;
    for (int node = 1; node <= tasksPerNode.size(); node++) {
      int tasks = tasksPerNode.get(first);
      if (node == tasksPerNode.size() || tasksPerNode.get(node) != tasks) {
        if (tasks > 0) {
          blocks.addArray().add(first).add(node - first).add(tasks).add(1);
        }
        first = node;
      }
    }
    return context;
  }
}
