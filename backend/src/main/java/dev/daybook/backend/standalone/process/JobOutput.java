package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.SpoolEventlogEntries.entry;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.standalone.process.TaskLayout.Redirect;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;

/**
 * Follows a job's {@code guest.output} eventlog (RFC 24) in the spool, live or afterwards. It keeps
 * no file open. One thread at a time may use it.
 */
public final class JobOutput {
  /** As syslog numbers it. */
  private static final int WARNING = 4;

  private final Spool spool;
  private final Queue<TaskOutput> unfinished = new ArrayDeque<>();
  private boolean begun;
  private boolean hasEnded;

  private JobOutput(Spool spool) {
    this.spool = spool;
  }

  /** Starts at the beginning. The job need not have started yet. */
  public static JobOutput open(Path spool, JobId id) {
    return new JobOutput(new Spool(spool, id));
  }

  /**
   * The next entries, with about {@code maxBytes} of output at most. Empty if nothing is new.
   *
   * @throws IOException also if the job is forgotten meanwhile
   */
  public List<ObjectNode> read(int maxBytes) throws IOException {
    // Looked at first, so that the files are whole if it is true.
    boolean done = Files.exists(spool.done());
    List<ObjectNode> entries = new ArrayList<>();
    if (!begun) {
      begin(done, entries);
    }
    // Streams take turns, so that a noisy one does not hold up the rest.
    int budget = Math.max(1, maxBytes);
    for (int turns = unfinished.size(); turns > 0 && budget > 0; turns--) {
      TaskOutput stream = unfinished.element();
      budget -= stream.read(budget, done, entries);
      unfinished.remove();
      if (!stream.finished()) {
        unfinished.add(stream);
      }
    }
    if (done && begun && unfinished.isEmpty() && !hasEnded) {
      hasEnded = true;
      for (Spool.Note note : spool.readNotes()) {
        if (note.type().equals("output")) {
          entries.add(entry(spool.done(), "log", warning(note.text())));
        }
      }
      if (Files.exists(spool.removed())) {
        entries.add(
            entry(
                spool.removed(),
                "log",
                warning("the job's output was removed by daybook logs --remove")));
      }
    }
    return entries;
  }

  private void begin(boolean done, List<ObjectNode> entries) throws IOException {
    Optional<TaskLayout> layout = TaskLayout.read(spool);
    if (layout.isPresent()) {
      entries.add(entry(spool.started(), "header", header(layout.get().size())));
      for (Redirect redirect : layout.get().redirects()) {
        entries.add(entry(spool.started(), "redirect", redirect(redirect)));
      }
      follow(layout.get());
    } else if (done) {
      entries.add(entry(spool.done(), "header", header(0)));
    }
    begun = !entries.isEmpty();
  }

  private void follow(TaskLayout layout) {
    for (OutputStreamKind channel : OutputStreamKind.values()) {
      int tasks = layout.isRedirected(channel) ? 0 : layout.size();
      for (int task = 0; task < tasks; task++) {
        unfinished.add(new TaskOutput(spool, task, channel));
      }
    }
  }

  /** The context of a {@code log} entry, which clients show on their standard error. */
  public static ObjectNode warning(String message) {
    return Json.object().put("level", WARNING).put("component", "daybook").put("message", message);
  }

  public static ObjectNode header(int tasks) {
    ObjectNode context = Json.object().put("version", 1);
    context.putObject("encoding").put("stdout", "UTF-8").put("stderr", "UTF-8");
    context.putObject("count").put("stdout", tasks).put("stderr", tasks);
    context.putObject("options");
    return context;
  }

  private static ObjectNode redirect(Redirect redirect) {
    int first = redirect.firstTask();
    int last = redirect.lastTask();
    return Json.object()
        .put("stream", redirect.channel().label())
        .put("rank", first == last ? Integer.toString(first) : first + "-" + last)
        .put("path", redirect.path());
  }
}
