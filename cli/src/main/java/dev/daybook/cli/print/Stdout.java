package dev.daybook.cli.print;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** What this process's standard output is connected to. */
final class Stdout {
  private static final Path DESCRIPTOR = Path.of("/proc/self/fd/1");
  private static final int FILE_TYPE = 0xF000;
  private static final int FIFO = 0x1000;
  private static final int DEVICE = 0x2000;
  private static final int SOCKET = 0xC000;

  private Stdout() {}

  static boolean isPipe() {
    int type = type();
    return type == FIFO || type == SOCKET;
  }

  static boolean isDevice() {
    return type() == DEVICE;
  }

  /** The width that tables must fit. A file or a pipe has no limit unless $COLUMNS sets one. */
  static int columns(Map<String, String> environment) {
    String columns = environment.getOrDefault("COLUMNS", "");
    if (columns.isEmpty() && isDevice()) {
      columns = askTerminal();
    }
    return columns.matches("[1-9][0-9]{0,5}") ? Integer.parseInt(columns) : Integer.MAX_VALUE;
  }

  private static String askTerminal() {
    var stty = new ProcessBuilder("stty", "size").redirectInput(DESCRIPTOR.toFile());
    try (InputStream answer = stty.start().getInputStream()) {
      String rowsAndColumns = new String(answer.readAllBytes(), US_ASCII).strip();
      return rowsAndColumns.substring(rowsAndColumns.indexOf(' ') + 1);
    } catch (IOException e) {
      return "";
    }
  }

  private static int type() {
    try {
      return (Integer) Files.getAttribute(DESCRIPTOR, "unix:mode") & FILE_TYPE;
    } catch (IOException e) {
      return 0;
    }
  }
}
