package dev.daybook.replay.source.flux;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.source.input.TextLines;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a file of lines: a recorded journal stream, or an eventlog as JSON or text. */
final class TextReader {
  /** How many lines of something else, such as a shell's prompt, may come first. */
  private static final int MAX_PREAMBLE = 5;

  private static final int MAX_BAD_LINES = 1000;
  private static final Pattern HUMAN = Pattern.compile("\\[[^]]{1,20}]\\s+submit\\s");
  private static final Pattern JOB_ID = Pattern.compile("\"id\":\\s*([0-9]{1,19})\\s*[,}]");

  private static final Set<String> RESOURCE_EVENTS =
      Set.of(
          "resource-init", "resource-define", "restart", "online", "offline", "drain", "undrain");

  private enum Kind {
    STREAM,
    EVENTLOG
  }

  private final Path path;
  private final String file;
  private final Recording recording;
  private final Map<JobId, List<EventlogLine>> jobLogs = new HashMap<>();
  private final List<EventlogLine> resourceLog = new ArrayList<>();
  private String firstProblem = "";

  TextReader(Path path, Recording recording) {
    this.path = path;
    this.file = path.toString();
    this.recording = recording;
  }

  void read(InputStream content) throws IOException {
    TextLines lines = new TextLines(content);
    String text;
    for (int passed = 0; passed <= MAX_PREAMBLE && (text = lines.next()) != null; passed++) {
      Kind kind = kindOf(text, lines.number());
      if (kind != null) {
        if (passed > 0) {
          recording.warn(file + ": passed over what comes before line " + lines.number());
        }
        switch (kind) {
          case STREAM -> stream(text, lines);
          case EVENTLOG -> eventlog(text, lines);
        }
        return;
      }
    }
    throw new FormatException("found no history in it" + firstProblem);
  }

  private @Nullable Kind kindOf(String text, long number) {
    if (HUMAN.matcher(text).lookingAt()) {
      throw new FormatException(
          "this is the -H form of an eventlog, which lacks the year; save it with flux job eventlog --format=json");
    }
    try {
      if (text.startsWith("{") && EventlogLine.json(text).path("events").isArray()) {
        return Kind.STREAM;
      }
      EventlogLine.parse(text, file, number);
      return Kind.EVENTLOG;
    } catch (FormatException neither) {
      if (firstProblem.isEmpty()) {
        firstProblem = " (line " + number + ": " + neither.getMessage() + ")";
      }
      return null;
    }
  }

  private void eventlog(String first, TextLines lines) throws IOException {
    JobId id = idInName();
    List<EventlogLine> log = new ArrayList<>();
    try {
      for (String text = first; text != null; text = lines.next()) {
        log.add(recording.counted(EventlogLine.parse(text, file, lines.number())));
      }
    } catch (FormatException e) {
      recording.warn(
          file
              + ":"
              + lines.number()
              + ": "
              + (id == null ? "its job" : "job " + id)
              + " is left out: "
              + e.getMessage());
      return;
    }
    if (log.stream().noneMatch(line -> line.is("submit"))
        && log.stream().anyMatch(line -> RESOURCE_EVENTS.contains(line.name()))) {
      recording.resourceLog = EventlogLine.merge(recording.resourceLog, log);
    } else if (id == null) {
      recording.addNameless(log);
    } else {
      recording.addLog(id, log);
    }
  }

  /** The name, less as many endings as it takes. */
  private @Nullable JobId idInName() {
    String name = path.getFileName().toString();
    for (int end = name.length(); end > 0; end = name.lastIndexOf('.', end - 1)) {
      try {
        return JobId.parse(name.substring(0, end));
      } catch (FormatException notAnId) {
        // A shorter part may be one.
      }
    }
    return null;
  }

  private void stream(String first, TextLines lines) {
    int bad = 0;
    try {
      for (String text = first; text != null; text = lines.next()) {
        try {
          response(Fields.of(EventlogLine.json(text), ""), lines.number());
        } catch (FormatException e) {
          Matcher id = JOB_ID.matcher(text);
          String whose = id.find() ? " of job " + JobId.parse(id.group(1)) : "";
          recording.warn(
              file + ":" + lines.number() + ": passed over a line" + whose + ": " + e.getMessage());
          if (++bad == MAX_BAD_LINES) {
            throw new IOException(bad + " lines are damaged", e);
          }
        }
      }
    } catch (IOException e) {
      recording.warn(
          file
              + ": read as far as line "
              + lines.number()
              + ", and stopped: "
              + Objects.requireNonNullElse(e.getMessage(), "it is cut short"));
    }
    jobLogs.forEach(recording::addLog);
    recording.resourceLog = EventlogLine.merge(recording.resourceLog, resourceLog);
  }

  private void response(Fields response, long number) {
    if (!response.has("events")) {
      throw response.expected("events", "a list");
    }
    List<EventlogLine> entries =
        response.objects("events").stream()
            .map(entry -> recording.counted(EventlogLine.of(entry.node(), file, number)))
            .toList();
    if (entries.isEmpty()) {
      return; // The end of the backlog.
    }
    if (response.has("id")) {
      jobResponse(JobId.fromJson(response, "id"), response, entries);
      return;
    }
    if (response.has("R")) {
      EventlogLine define =
          entries.stream()
              .filter(line -> line.is("resource-define"))
              .findFirst()
              .orElse(entries.get(0));
      recording.addInventory(define.time(), response.node().path("R"));
    }
    resourceLog.addAll(entries);
  }

  private void jobResponse(JobId id, Fields response, List<EventlogLine> entries) {
    // A recorder that subscribes again is told each job from its start.
    if (entries.get(0).is("submit") && jobLogs.containsKey(id)) {
      recording.addLog(id, jobLogs.remove(id));
    }
    jobLogs.computeIfAbsent(id, unused -> new ArrayList<>()).addAll(entries);
    if (entries.get(entries.size() - 1).is("clean")) {
      recording.addLog(id, requireNonNull(jobLogs.remove(id)));
    }
    if (response.has("jobspec")) {
      recording.addJobspec(id, response.node().path("jobspec"));
    }
    if (response.has("R")) {
      recording.addResources(id, response.node().path("R"));
    }
  }
}
