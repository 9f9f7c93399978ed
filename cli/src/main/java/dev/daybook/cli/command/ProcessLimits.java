package dev.daybook.cli.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * What a job inherits from its submitter besides the environment.
 *
 * @param soft by the names of Flux's shell option {@code rlimit}, with -1 for no limit
 */
public record ProcessLimits(Map<String, Long> soft, OptionalInt umask) {
  public static final ProcessLimits NONE = new ProcessLimits(Map.of(), OptionalInt.empty());

  /** The limits that Flux's commands pass on too, by their names in {@code /proc}. */
  private static final Map<String, String> INHERITED =
      Map.of(
          "Max cpu time",
          "cpu",
          "Max file size",
          "fsize",
          "Max data size",
          "data",
          "Max stack size",
          "stack",
          "Max core file size",
          "core",
          "Max resident set",
          "rss",
          "Max processes",
          "nproc",
          "Max open files",
          "nofile",
          "Max address space",
          "as");

  private static final int NAME_WIDTH = 26;
  private static final int VALUE_WIDTH = 21;

  static ProcessLimits ofThisProcess() throws IOException {
    Map<String, Long> soft = new TreeMap<>();
    for (String line : Files.readAllLines(Path.of("/proc/self/limits"))) {
      String name = INHERITED.get(line.substring(0, NAME_WIDTH).strip());
      if (name != null) {
        String value = line.substring(NAME_WIDTH, NAME_WIDTH + VALUE_WIDTH).strip();
        soft.put(
            name, value.equals("unlimited") ? -1 : Math.max(-1, Long.parseUnsignedLong(value)));
      }
    }
    OptionalInt umask = OptionalInt.empty();
    for (String line : Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1)) {
      if (line.startsWith("Umask:")) {
        umask = OptionalInt.of(Integer.parseInt(line.substring("Umask:".length()).strip(), 8));
      }
    }
    return new ProcessLimits(soft, umask);
  }
}
