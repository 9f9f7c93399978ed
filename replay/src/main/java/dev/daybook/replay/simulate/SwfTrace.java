package dev.daybook.replay.simulate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.source.input.Decompression;
import dev.daybook.replay.source.input.TextLines;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the Standard Workload Format of the Parallel Workloads Archive. */
public final class SwfTrace {
  private static final Pattern HEADER = Pattern.compile(";\\s*(\\w+)\\s*:\\s*(\\d{1,12})\\b.*");
  private static final Pattern SPACE = Pattern.compile("[\\s\\u00A0]+");
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,12}(\\.\\d*)?");

  // The fields, counted from 0.
  private static final int NUMBER_FIELD = 0;
  private static final int SUBMIT = 1;
  private static final int WAIT = 2;
  private static final int RUN = 3;
  private static final int ALLOCATED = 4;
  private static final int REQUESTED = 7;
  private static final int LIMIT = 8;
  private static final int USER = 11;
  private static final int FIELDS = 18;

  /** For a trace that does not say when it began: the start of 2000. */
  private static final long DEFAULT_START = 946_684_800;

  /** A larger machine gets several processors to a node, to stay within the limit on nodes. */
  private static final int MAX_NODES = 16_384;

  private final Map<String, Long> header = new HashMap<>();
  private final List<Trace.Arrival> arrivals = new ArrayList<>();
  private final Map<String, Integer> skipped = new TreeMap<>();

  private SwfTrace() {}

  public static Trace read(Path file) throws IOException {
    SwfTrace swf = new SwfTrace();
    try (InputStream content = Decompression.open(Files.newInputStream(file))) {
      TextLines lines = new TextLines(content);
      for (String line = lines.next(); line != null; line = lines.next()) {
        if (!swf.accept(SPACE.matcher(line).replaceAll(" ").strip())) {
          throw new FormatException(
              file
                  + ": line "
                  + lines.number()
                  + " is not a job of the Standard Workload Format (18 numbers) or a comment (;): "
                  + FormatException.quote(line));
        }
      }
    } catch (FileSystemException e) {
      throw e;
    } catch (IOException e) {
      throw new IOException(
          file + ": " + Objects.requireNonNullElse(e.getMessage(), "it is cut short"), e);
    }
    if (swf.arrivals.isEmpty()) {
      throw new FormatException(
          file
              + ": no job to simulate"
              + (swf.skipped.isEmpty() ? "" : "; skipped " + swf.skipped));
    }
    swf.arrivals.sort(Comparator.comparing(Trace.Arrival::time));
    return new Trace(swf.arrivals, swf.skipped, swf.machine(), null);
  }

  private boolean accept(String line) {
    if (line.isEmpty() || line.startsWith(";")) {
      var entry = HEADER.matcher(line);
      if (entry.matches()) {
        header.put(entry.group(1).toLowerCase(Locale.ROOT), Long.parseLong(entry.group(2)));
      }
      return true;
    }
    List<String> fields = List.of(line.split(" ", -1));
    if (fields.size() < FIELDS
        || !fields.stream().limit(FIELDS).allMatch(NUMBER.asMatchPredicate())) {
      return false;
    }
    add(fields.stream().limit(FIELDS).mapToDouble(Double::parseDouble).toArray());
    return true;
  }

  private void add(double[] job) {
    long size = (long) (job[REQUESTED] > 0 ? job[REQUESTED] : job[ALLOCATED]);
    String problem =
        size <= 0
            ? "no size"
            : size > Integer.MAX_VALUE
                ? "can never fit"
                : job[RUN] <= 0 ? "no run time" : job[SUBMIT] < 0 ? "no submit time" : null;
    if (problem != null) {
      skipped.merge(problem, 1, Integer::sum);
      return;
    }
    double limit = job[LIMIT] > 0 ? job[LIMIT] : job[RUN];
    arrivals.add(
        new Trace.Arrival(
            new JobId((long) job[NUMBER_FIELD]),
            Timestamp.ofSeconds(header.getOrDefault("unixstarttime", DEFAULT_START) + job[SUBMIT]),
            (long) Math.max(0, job[USER]),
            JobEvent.Urgency.DEFAULT,
            jobspec((int) size, limit, Math.min(job[RUN], limit)),
            "swf-" + (long) job[NUMBER_FIELD],
            List.of(),
            job[WAIT] < 0 ? null : Fsd.ofSeconds(job[WAIT])));
  }

  private static Jobspec jobspec(int cores, double limit, double runTime) {
    ObjectNode json = Json.object().put("version", 1);
    json.putArray("resources")
        .addObject()
        .put("type", "slot")
        .put("count", cores)
        .put("label", "task")
        .putArray("with")
        .addObject()
        .put("type", "core")
        .put("count", 1);
    ObjectNode task = json.putArray("tasks").addObject().put("slot", "task");
    task.putArray("command").add("swf");
    task.putObject("count").put("per_slot", 1);
    json.putObject("attributes")
        .putObject("system")
        .put("duration", limit)
        .putObject("exec")
        .putObject("test")
        .put("run_duration", runTime);
    return Submission.parse(json).jobspec();
  }

  private @Nullable JsonNode machine() {
    long processors = header.getOrDefault("maxprocs", header.getOrDefault("maxnodes", 0L));
    if (processors == 0) {
      return null;
    }
    long coresEach = -Math.floorDiv(-processors, MAX_NODES);
    long nodes = processors / coresEach;
    ObjectNode config = Json.object();
    ArrayNode entries = config.putObject("resource").putArray("config");
    entries
        .addObject()
        .put("hosts", "node[0-" + (nodes - 1) + "]")
        .put("cores", firstIds(coresEach));
    if (processors % coresEach > 0) {
      entries
          .addObject()
          .put("hosts", "node" + nodes)
          .put("cores", firstIds(processors % coresEach));
    }
    return config;
  }

  private static String firstIds(long count) {
    return IdSet.range(0, (int) count - 1).toString();
  }
}
