package dev.daybook.backend.standalone.process;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The supervisor, which is a small C program. Its source is in {@code backend/src/main/c}. */
final class SupervisorProgram {
  /** The build puts it beside this class's jar. Tests name one that was built with sanitizers. */
  private static final String PATH =
      Objects.requireNonNullElseGet(
          System.getProperty("daybook.supervisor"), SupervisorProgram::besideTheJar);

  private SupervisorProgram() {}

  private static String besideTheJar() {
    try {
      return Path.of(
              SupervisorProgram.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .resolveSibling("daybook-supervisor")
          .toString();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  static List<String> command(Object... arguments) {
    return Stream.concat(Stream.of(PATH), Arrays.stream(arguments).map(String::valueOf)).toList();
  }
}
