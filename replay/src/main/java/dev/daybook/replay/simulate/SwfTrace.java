package dev.daybook.replay.simulate;

import dev.daybook.replay.source.input.SourceFile;
import dev.daybook.replay.source.input.TextLines;
import dev.daybook.replay.source.swf.SwfHeader;
import dev.daybook.replay.source.swf.SwfRow;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Simulation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Reads the Standard Workload Format as a workload. */
final class SwfTrace {
  private final SwfHeader header = new SwfHeader();
  private final JobShapes shapes = new JobShapes();
  private final List<Trace.Arrival> arrivals = new ArrayList<>();
  private final Map<String, Integer> skipped = new TreeMap<>();

  private SwfTrace() {}

  static Trace read(SourceFile file) throws IOException {
    SwfTrace swf = new SwfTrace();
    TextLines lines = new TextLines(file.content());
    try {
      for (String line; (line = lines.next()) != null; ) {
        Optional.ofNullable(SwfRow.parse(line, swf.header)).ifPresent(swf::add);
      }
    } catch (FormatException e) {
      throw new FormatException(file.path() + ": line " + lines.number() + " is " + e.getMessage());
    } catch (IOException e) {
      throw new IOException(
          file.path() + ": " + Objects.requireNonNullElse(e.getMessage(), "it is cut short"), e);
    }
    if (swf.arrivals.isEmpty()) {
      throw new FormatException(
          file.path()
              + ": no job to simulate"
              + (swf.skipped.isEmpty() ? "" : "; skipped " + swf.skipped));
    }
    swf.arrivals.sort(Comparator.comparing(Trace.Arrival::time));
    long processors = swf.header.processors();
    return new Trace(
        swf.arrivals,
        swf.skipped,
        processors == 0 ? null : InferredMachine.pool(processors),
        null,
        Trace.Machine.STATED,
        Map.of());
  }

  private void add(SwfRow job) {
    long size = job.requested() > 0 ? job.requested() : job.allocated();
    String problem =
        size <= 0
            ? "no size"
            : size > Integer.MAX_VALUE
                ? "can never fit"
                : job.ran() <= 0 ? "no run time" : job.submit() < 0 ? "no submit time" : null;
    if (problem != null) {
      skipped.merge(problem, 1, Integer::sum);
      return;
    }
    double limit = job.limit() > 0 ? job.limit() : job.ran();
    arrivals.add(
        new Trace.Arrival(
            new JobId(job.number()),
            Timestamp.ofSeconds(header.start() + job.submit()),
            Math.max(0, job.user()),
            JobEvent.Urgency.DEFAULT,
            shapes.of(0, size, 0, limit, null, null),
            new Simulation(Fsd.ofSeconds(Math.min(job.ran(), limit)), 0),
            "swf-" + job.number(),
            List.of(),
            job.waited() < 0 ? null : Fsd.ofSeconds(job.waited())));
  }
}
