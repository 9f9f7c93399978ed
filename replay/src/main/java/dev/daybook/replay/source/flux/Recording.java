package dev.daybook.replay.source.flux;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.source.input.MemoryBudget;
import dev.daybook.replay.source.input.SourceFile;
import dev.daybook.statemachine.codec.ResourceCodec;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Everything that has been read of Flux's records so far, from any number of files. For one thread.
 */
final class Recording {
  /** Estimates of what each takes in memory, until it is packed. */
  private static final int EVENT_BYTES = 150;

  private static final int SHARE_BYTES = 100;

  private final MemoryBudget budget = new MemoryBudget();
  final PackedJobs jobs = new PackedJobs(budget);

  /** The R that came with a {@code resource-define}, by its time. */
  final TreeMap<Timestamp, ResourceSet> inventories = new TreeMap<>();

  List<EventlogLine> resourceLog = List.of();

  /** The time of the last event of any job. */
  Timestamp end = Timestamp.EPOCH;

  private final List<List<EventlogLine>> nameless = new ArrayList<>();
  private final Consumer<String> warnings;
  private final Progress progress;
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

  void begin(SourceFile file) {
    long before = events;
    expectedEvents = soFar -> before + file.extrapolate(soFar - before);
  }

  /** Accounts for an entry that is to be kept. */
  EventlogLine counted(EventlogLine line) {
    budget.charge(bytesOf(line));
    events++;
    progress.reached(events, expectedEvents.applyAsLong(events));
    return line;
  }

  private static long bytesOf(EventlogLine line) {
    return (long) EVENT_BYTES + line.contextJson().length() + line.name().length();
  }

  void addLog(JobId id, List<EventlogLine> log) {
    FluxJob job = jobs.open(id);
    job.log = job.log.isEmpty() ? log : EventlogLine.merge(job.log, log);
    for (EventlogLine line : log) {
      budget.charge(-bytesOf(line));
      end = Timestamp.max(end, line.time());
    }
  }

  void addNameless(List<EventlogLine> log) {
    nameless.add(log);
  }

  void addJobspec(JobId id, JsonNode json) {
    Submission read = FluxJobspecs.read(Fields.of(json, "jobspec").node());
    jobs.open(id).submission = read;
  }

  void addResources(JobId id, JsonNode json) {
    ResourceSet resources = ResourceSet.fromJson(json);
    if (!resources.shares().isEmpty() && resources.ranks().last() > ResourceCodec.MAX_RANK) {
      throw new FormatException("its ranks go above " + ResourceCodec.MAX_RANK);
    }
    jobs.open(id).resources = resources;
  }

  void addInventory(Timestamp time, JsonNode json) {
    ResourceSet resources = ResourceSet.fromJson(json);
    budget.charge((long) SHARE_BYTES * resources.shares().size());
    inventories.put(time, resources);
  }

  /**
   * An eventlog with no id joins the job that was submitted at the same instant, or gets a
   * stand-in.
   */
  void nameTheNameless() {
    if (nameless.isEmpty()) {
      return;
    }
    TreeMap<Long, JobId> bySubmission = new TreeMap<>();
    jobs.inOrder().forEach(job -> bySubmission.put(job.submitted().micros(), job.id()));
    long standIn = 1;
    for (List<EventlogLine> log : nameless) {
      long submitted = log.get(0).time().micros();
      Map.Entry<Long, JobId> twin =
          bySubmission.subMap(submitted - 1, true, submitted + 1, true).firstEntry();
      JobId id = twin == null ? null : twin.getValue();
      if (id == null) {
        while (jobs.has(new JobId(standIn))) {
          standIn++;
        }
        id = new JobId(standIn);
        bySubmission.put(submitted, id);
        warn(log.get(0).file() + ": its name is no job id, so its job is called " + id);
      }
      addLog(id, log);
    }
  }
}
