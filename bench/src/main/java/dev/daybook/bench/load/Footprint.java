package dev.daybook.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a process uses. */
public record Footprint(ProcessHandle process) {
  public static final double TICKS_PER_SECOND = 100;

  /** Of a JVM: the last line of a histogram, which collects first. */
  public long liveHeapBytes() throws IOException {
    Process jcmd =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/jcmd",
                "" + process.pid(),
                "GC.class_histogram")
            .start();
    String total =
        jcmd.inputReader(UTF_8)
            .lines()
            .filter(line -> line.startsWith("Total"))
            .findFirst()
            .orElseThrow();
    return Long.parseLong(total.substring(total.lastIndexOf(' ') + 1));
  }

  public long residentBytes() throws IOException {
    String line =
        Files.readAllLines(file("status")).stream()
            .filter(each -> each.startsWith("VmRSS"))
            .findFirst()
            .orElseThrow();
    return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
  }

  public int threads() throws IOException {
    return list("task").size();
  }

  public int descriptors() throws IOException {
    return list("fd").size();
  }

  /** By the names of its threads, which in a Flux broker are those of its modules. */
  public Map<String, Double> cpuSeconds() throws IOException {
    Map<String, Double> byName = new HashMap<>();
    for (Path thread : list("task")) {
      String stat = Files.readString(thread.resolve("stat"));
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 14);
      String name = stat.substring(stat.indexOf('(') + 1, stat.lastIndexOf(')'));
      byName.merge(
          name,
          (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) / TICKS_PER_SECOND,
          Double::sum);
    }
    return byName;
  }

  private List<Path> list(String directory) throws IOException {
    try (Stream<Path> entries = Files.list(file(directory))) {
      return entries.toList();
    }
  }

  private Path file(String name) {
    return Path.of("/proc", "" + process.pid(), name);
  }
}
