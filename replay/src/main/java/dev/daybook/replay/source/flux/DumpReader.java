package dev.daybook.replay.source.flux;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.replay.source.input.TextLines;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Sizes;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Reads the archive of {@code flux dump} as it streams by. It never opens a job's J or output. */
final class DumpReader {
  private static final int MAX_DOCUMENT_BYTES = 64 << 20;
  private static final int ID_PARTS = 4;
  private static final int KEYS_READ = 3;
  private static final Pattern JOB_KEY =
      Pattern.compile("job/((?:\\p{XDigit}{4}/){3}\\p{XDigit}{4})/(.+)");

  private final Path file;
  private final Recording recording;

  /** The keys that have been seen of each job which may yet lack one. */
  private final Map<JobId, Set<String>> keysByJob = new TreeMap<>();

  private final Set<JobId> allocated = new HashSet<>();
  private final Set<String> oddDirectories = new HashSet<>();
  private boolean hasFluxKeys;

  DumpReader(Path file, Recording recording) {
    this.file = file;
    this.recording = recording;
  }

  void read(InputStream content) {
    TarArchiveInputStream tar = new TarArchiveInputStream(content);
    try {
      for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
        // The holes of a sparse member would expand without limit, and Flux writes none.
        if (entry.isSparse()) {
          recording.warn(file + ":" + entry.getName() + ": passed over, as it is a sparse file");
        } else if (!entry.isDirectory()) {
          member(entry.getName().replaceFirst("^\\./", ""), tar);
        }
      }
    } catch (IOException e) {
      hasFluxKeys = true;
      recording.warn(
          file
              + ": read as far as it could be, and stopped: "
              + Objects.requireNonNullElse(e.getMessage(), "it is cut short"));
    }
    if (!hasFluxKeys) {
      throw new FormatException("this archive has no jobs or resources, as one from flux dump has");
    }
    keysByJob.forEach(this::checkWhole);
  }

  private void member(String key, InputStream content) throws IOException {
    String place = file + ":" + key;
    Matcher job = JOB_KEY.matcher(key);
    try {
      if (job.matches()) {
        jobMember(JobId.parse(job.group(1).replace('/', '.')), job.group(2), place, content);
      } else if (key.startsWith("job/")) {
        oddJobKey(key);
      } else if (key.equals("resource/R")) {
        // A dump has only the instance's last R. It serves for every run that no stream gives an R
        // for.
        recording.addInventory(Timestamp.NEVER, document(content));
      } else if (key.equals("resource/eventlog")) {
        recording.resourceLog =
            EventlogLine.merge(recording.resourceLog, resourceLog(place, content));
      }
    } catch (FormatException e) {
      recording.warn(place + ": " + e.getMessage());
    }
    hasFluxKeys |= key.startsWith("resource/") || key.equals("checkpoint/job-manager");
  }

  /** One warning for each directory, however many keys it has. */
  private void oddJobKey(String key) {
    String directory =
        Stream.of(key.split("/", -1)).limit(1 + ID_PARTS).collect(Collectors.joining("/"));
    if (oddDirectories.add(directory)) {
      recording.warn(
          file + ":" + directory + ": a job is left out, as this is not the directory of a job id");
    }
  }

  private void jobMember(JobId id, String key, String place, InputStream content)
      throws IOException {
    hasFluxKeys = true;
    if (!recording.jobs.has(id) && !keysByJob.containsKey(id)) {
      keysByJob.put(id, new HashSet<>());
    }
    try {
      switch (key) {
        case "eventlog" -> eventlog(id, place, content);
        case "jobspec" -> recording.addJobspec(id, document(content));
        case "R" -> recording.addResources(id, document(content));
        default -> {
          return;
        }
      }
    } catch (FormatException e) {
      recording.warn(place + ": job " + id + " is read without its " + key + ": " + e.getMessage());
    }
    Set<String> keys = keysByJob.computeIfAbsent(id, unused -> new HashSet<>());
    keys.add(key.intern());
    if (keys.size() == KEYS_READ) {
      keysByJob.remove(id);
      allocated.remove(id);
    }
  }

  private void eventlog(JobId id, String place, InputStream content) throws IOException {
    TextLines lines = new TextLines(content);
    List<EventlogLine> log = new ArrayList<>();
    try {
      for (String text; (text = lines.next()) != null; ) {
        log.add(recording.counted(EventlogLine.of(EventlogLine.json(text), place, lines.number())));
      }
      if (log.isEmpty()) {
        throw new FormatException("its eventlog is empty");
      }
      if (log.stream().anyMatch(line -> line.is("alloc"))) {
        allocated.add(id);
      }
      recording.addLog(id, log);
    } catch (FormatException e) {
      recording.leaveOut(id, place + ":" + lines.number(), e.getMessage());
    }
  }

  private List<EventlogLine> resourceLog(String place, InputStream content) throws IOException {
    TextLines lines = new TextLines(content);
    List<EventlogLine> log = new ArrayList<>();
    for (String text; (text = lines.next()) != null; ) {
      try {
        log.add(recording.counted(EventlogLine.of(EventlogLine.json(text), place, lines.number())));
      } catch (FormatException e) {
        recording.warn(place + ":" + lines.number() + ": passed over: " + e.getMessage());
      }
    }
    return log;
  }

  private void checkWhole(JobId id, Set<String> keys) {
    if (!keys.contains("eventlog")) {
      recording.leaveOut(id, file.toString(), "it has no eventlog");
    } else if (!keys.contains("jobspec")) {
      recording.warn(file + ": job " + id + " has no jobspec");
    } else if (!keys.contains("R") && allocated.contains(id)) {
      recording.warn(file + ": job " + id + " has no R, so its nodes are not known");
    }
  }

  private static JsonNode document(InputStream content) throws IOException {
    byte[] bytes = content.readNBytes(MAX_DOCUMENT_BYTES + 1);
    if (bytes.length > MAX_DOCUMENT_BYTES) {
      throw new FormatException("larger than " + Sizes.format(MAX_DOCUMENT_BYTES));
    }
    // Flux stores some values with the NUL that ends a C string, which trim removes.
    return EventlogLine.json(new String(bytes, UTF_8).trim());
  }
}
