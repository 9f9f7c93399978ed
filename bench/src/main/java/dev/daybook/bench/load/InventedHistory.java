package dev.daybook.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/**
 * A year of jobs on 2,000 nodes, written as Slurm, PBS and Flux would have. The same seed gives the
 * same year.
 */
public final class InventedHistory {
  private static final long YEAR_BEGAN = 1_735_689_600;
  private static final long YEAR = 365 * 86_400;
  private static final int NODES = 2000;
  private static final DateTimeFormatter SLURM =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter PBS =
      DateTimeFormatter.ofPattern("MM/dd/uuuu HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private record Run(
      int number,
      int user,
      String name,
      long submit,
      long start,
      long end,
      int firstNode,
      int nodes,
      int coresEach,
      boolean failed) {
    String hosts() {
      return nodes == 1
          ? "node" + firstNode
          : "node[" + firstNode + "-" + (firstNode + nodes - 1) + "]";
    }
  }

  private interface RunWriter {
    void write(Run run) throws IOException;
  }

  private InventedHistory() {}

  /** Every job has its own name, and one in ten has several nodes. */
  private static void forEach(int jobs, RunWriter writer) throws IOException {
    Random random = new Random(1);
    long[] freeAt = new long[NODES];
    for (int number = 1, node = 0; number <= jobs; number++) {
      long submit = YEAR_BEGAN + YEAR * number / jobs;
      int nodes = random.nextInt(10) == 0 ? random.nextInt(2, 17) : 1;
      node = node + nodes > NODES ? 0 : node;
      long start =
          Math.max(
              submit + random.nextInt(3600),
              Arrays.stream(freeAt, node, node + nodes).max().orElseThrow());
      long end = start + random.nextInt(1, 4 * 3600);
      Arrays.fill(freeAt, node, node + nodes, end);
      writer.write(
          new Run(
              number,
              random.nextInt(500),
              "sample-" + Long.toHexString(random.nextLong()),
              submit,
              start,
              end,
              node,
              nodes,
              1 << random.nextInt(6),
              random.nextInt(10) == 0));
      node += nodes;
    }
  }

  /** Open XDMoD's fields, with one row for each job. */
  public static Path sacct(Path file, int jobs) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      forEach(
          jobs,
          run -> {
            int cores = run.nodes * run.coresEach;
            String resources = "cpu=" + cores + ",mem=" + 4000 * cores + "M,node=" + run.nodes;
            out.write(
                String.join(
                        "|",
                        "" + run.number,
                        "" + run.number,
                        "site",
                        "batch",
                        "normal",
                        "bank" + run.user / 10,
                        "group",
                        "100",
                        "user" + run.user,
                        "" + (1000 + run.user),
                        date(SLURM, run.submit),
                        date(SLURM, run.submit),
                        date(SLURM, run.start),
                        date(SLURM, run.end),
                        span(run.end - run.start),
                        run.failed ? "1:0|FAILED" : "0:0|COMPLETED",
                        "" + run.nodes,
                        "" + cores,
                        "" + cores,
                        "4000Mc",
                        resources,
                        resources,
                        "04:00:00",
                        run.hosts(),
                        run.name)
                    + "\n");
          });
    }
    return file;
  }

  /** Three records for each job. */
  public static Path pbs(Path file, int jobs) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      forEach(
          jobs,
          run -> {
            String queued =
                ";"
                    + run.number
                    + ".server;user=user"
                    + run.user
                    + " group=group account=\"bank"
                    + run.user / 10
                    + "\" jobname="
                    + run.name
                    + " queue=batch ctime="
                    + run.submit
                    + " qtime="
                    + run.submit
                    + " etime="
                    + run.submit
                    + " Resource_List.ncpus="
                    + run.nodes * run.coresEach
                    + " Resource_List.nodect="
                    + run.nodes
                    + " Resource_List.walltime=04:00:00";
            String started =
                queued
                    + " start="
                    + run.start
                    + " exec_host="
                    + IntStream.range(0, run.nodes)
                        .mapToObj(at -> "node" + (run.firstNode + at) + "/0*" + run.coresEach)
                        .collect(Collectors.joining("+"));
            out.write(
                date(PBS, run.submit)
                    + ";Q"
                    + queued
                    + "\n"
                    + date(PBS, run.start)
                    + ";S"
                    + started
                    + "\n"
                    + date(PBS, run.end)
                    + ";E"
                    + started
                    + " end="
                    + run.end
                    + " Exit_status="
                    + (run.failed ? 1 : 0)
                    + " resources_used.cput=00:10:00 resources_used.mem=900kb\n");
          });
    }
    return file;
  }

  /** An eventlog of ten rows for each job, with its jobspec and its R. */
  public static Path fluxDump(Path file, int jobs) throws IOException {
    try (TarArchiveOutputStream tar =
        new TarArchiveOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      forEach(
          jobs,
          run -> {
            String directory =
                "job/" + new JobId((long) run.number << 24).dothex().replace('.', '/') + "/";
            add(
                tar,
                directory + "R",
                """
            {"version":1,"execution":{"R_lite":[{"rank":"%s","children":{"core":"%s"}}],"nodelist":["%s"]}}"""
                    .formatted(
                        IdSet.range(run.firstNode, run.firstNode + run.nodes - 1),
                        IdSet.range(0, run.coresEach - 1),
                        run.hosts()));
            add(
                tar,
                directory + "eventlog",
                event(
                        run.submit,
                        "submit",
                        "{\"userid\":"
                            + (1000 + run.user)
                            + ",\"urgency\":16,\"flags\":0,\"version\":1}")
                    + event(run.submit, "validate", "{}")
                    + event(run.submit, "depend", "{}")
                    + event(run.submit, "priority", "{\"priority\":16}")
                    + event(run.start, "alloc", "{}")
                    + event(run.start, "start", "{}")
                    + event(run.end, "finish", "{\"status\":" + (run.failed ? 256 : 0) + "}")
                    + event(run.end, "release", "{\"ranks\":\"all\",\"final\":true}")
                    + event(run.end, "free", "{}")
                    + event(run.end, "clean", "{}"));
            add(
                tar,
                directory + "jobspec",
                """
            {"version":1,"resources":[{"type":"node","count":%d,"with":[{"type":"slot","count":1,"label":"task","with":[{"type":"core","count":%d}]}]}],
             "tasks":[{"command":["solve","%s"],"slot":"task","count":{"per_slot":1}}],"attributes":{"system":{"duration":14400,"cwd":"/home/user%d"}}}"""
                    .formatted(run.nodes, run.coresEach, run.name, run.user));
          });
    }
    return file;
  }

  private static String event(long time, String name, String context) {
    return "{\"timestamp\":" + time + ".0,\"name\":\"" + name + "\",\"context\":" + context + "}\n";
  }

  private static void add(TarArchiveOutputStream tar, String name, String content)
      throws IOException {
    byte[] bytes = content.getBytes(UTF_8);
    TarArchiveEntry entry = new TarArchiveEntry(name);
    entry.setSize(bytes.length);
    tar.putArchiveEntry(entry);
    tar.write(bytes);
    tar.closeArchiveEntry();
  }

  private static String date(DateTimeFormatter format, long seconds) {
    return format.format(Instant.ofEpochSecond(seconds));
  }

  private static String span(long seconds) {
    return String.format(
        Locale.ROOT, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
}
