package dev.daybook.replay.source.flux;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Sizes;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Everything that has been read of Flux's records so far, from any number of files. For one thread.
 */
final class Recording {
  /** Estimates of what each takes in memory by the end of the import. */
  private static final int EVENT_BYTES = 300;

  private static final int SHARE_BYTES = 100;

  /** What is known of one job. */
  static final class FluxJob {
    List<EventlogLine> log = List.of();
    Submission submission = FluxJobspecs.UNKNOWN;
    @Nullable ResourceSet resources;
  }

  static final class TooLargeException extends RuntimeException {
    private static final long serialVersionUID = 1;

    TooLargeException(long heap) {
      super("it does not fit in " + Sizes.format(heap) + " of memory; give Java more with -Xmx");
    }
  }

  final Map<JobId, FluxJob> jobs = new TreeMap<>();

  /** The R that came with a {@code resource-define}, by its time. */
  final TreeMap<Timestamp, ResourceSet> inventories = new TreeMap<>();

  List<EventlogLine> resourceLog = List.of();

  private final List<List<EventlogLine>> nameless = new ArrayList<>();
  private final Map<Jobspec, Jobspec> jobspecs = new HashMap<>();
  private final Consumer<String> warnings;
  private final Progress progress;
  private final long heap = Runtime.getRuntime().maxMemory();
  private long bytes;
  private long events;
  private LongUnaryOperator expectedEvents = soFar -> soFar;

  Recording(Consumer<String> warnings, Progress progress) {
    this.warnings = warnings;
    this.progress = progress;
  }

  void warn(String warning) {
    warnings.accept(warning);
  }

  void leaveOut(JobId id, String place, @Nullable String problem) {
    warn(place + ": job " + id + " is left out: " + problem);
  }

  /** Begins a file. How many events it holds is estimated from how much of it has been read. */
  void begin(long size, LongSupplier position) {
    long before = events;
    expectedEvents =
        soFar ->
            before + (long) ((double) (soFar - before) * size / Math.max(1, position.getAsLong()));
  }

  /** Accounts for an entry that is to be kept. */
  EventlogLine counted(EventlogLine line) {
    charge(EVENT_BYTES + line.contextJson().length() + line.name().length());
    events++;
    progress.reached(events, expectedEvents.applyAsLong(events));
    return line;
  }

  void addLog(JobId id, List<EventlogLine> log) {
    FluxJob job = job(id);
    job.log = job.log.isEmpty() ? log : EventlogLine.merge(job.log, log);
  }

  void addNameless(List<EventlogLine> log) {
    nameless.add(log);
  }

  void addJobspec(JobId id, JsonNode json) {
    Submission read = FluxJobspecs.read(Fields.of(json, "jobspec").node());
    Jobspec shared =
        jobspecs.computeIfAbsent(
            read.jobspec(),
            jobspec -> {
              charge(jobspec.document().length());
              return jobspec;
            });
    charge(EVENT_BYTES + Objects.toString(read.name()).length());
    job(id).submission = read.withJobspec(shared);
  }

  void addResources(JobId id, JsonNode json) {
    job(id).resources = resources(json);
  }

  ResourceSet resources(JsonNode json) {
    ResourceSet resources = ResourceSet.fromJson(json);
    charge((long) SHARE_BYTES * resources.shares().size());
    return resources;
  }

  /**
   * An eventlog with no id joins the job that was submitted at the same instant, or gets a
   * stand-in.
   */
  void nameTheNameless() {
    TreeMap<Long, JobId> bySubmission = new TreeMap<>();
    jobs.forEach(
        (id, job) ->
            job.log.stream()
                .limit(1)
                .forEach(first -> bySubmission.put(first.time().micros(), id)));
    long standIn = 1;
    for (List<EventlogLine> log : nameless) {
      long submitted = log.get(0).time().micros();
      Map.Entry<Long, JobId> twin =
          bySubmission.subMap(submitted - 1, true, submitted + 1, true).firstEntry();
      JobId id = twin == null ? null : twin.getValue();
      if (id == null) {
        while (jobs.containsKey(new JobId(standIn))) {
          standIn++;
        }
        id = new JobId(standIn);
        bySubmission.put(submitted, id);
        warn(log.get(0).file() + ": its name is no job id, so its job is called " + id);
      }
      addLog(id, log);
    }
  }

  private FluxJob job(JobId id) {
    return jobs.computeIfAbsent(id, unused -> new FluxJob());
  }

  private void charge(long more) {
    bytes += more;
    if (bytes > heap / 4 * 3) {
      throw new TooLargeException(heap);
    }
  }
}
