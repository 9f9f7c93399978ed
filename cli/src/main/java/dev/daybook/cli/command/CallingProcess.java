package dev.daybook.cli.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Who started the command, where, and with what. */
public record CallingProcess(
    List<String> arguments,
    Map<String, String> environment,
    String directory,
    long userid,
    InputStream input,
    ProcessLimits limits) {

  /** Stands for bytes that are not UTF-8. It is half a character, which no valid text holds. */
  public static final String NOT_UTF_8 = "\uD800";

  public static boolean isGarbled(String text) {
    return text.contains(NOT_UTF_8) && !Json.isUnicode(text);
  }

  /**
   * Asks the kernel rather than the JVM, which in an ASCII locale replaces every other byte. That
   * would quietly change a job's arguments, environment and directory.
   */
  public static CallingProcess ofThisProcess(int argumentCount) throws IOException {
    Path self = Path.of("/proc/self");
    List<String> words = words(self.resolve("cmdline"));
    Map<String, String> environment = new LinkedHashMap<>();
    for (String variable : words(self.resolve("environ"))) {
      int equals = variable.indexOf('=');
      if (equals > 0) {
        environment.putIfAbsent(variable.substring(0, equals), variable.substring(equals + 1));
      }
    }
    String escaped = Files.readSymbolicLink(self.resolve("cwd")).toUri().getRawPath();
    String directory =
        decode(URLDecoder.decode(escaped.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1));
    boolean slashAdded = directory.length() > 1 && directory.endsWith("/");
    return new CallingProcess(
        words.subList(words.size() - argumentCount, words.size()),
        Collections.unmodifiableMap(environment),
        slashAdded ? directory.substring(0, directory.length() - 1) : directory,
        Integer.toUnsignedLong((Integer) Files.getAttribute(self, "unix:uid")),
        System.in,
        ProcessLimits.ofThisProcess());
  }

  /** Each word ends with a NUL. */
  private static List<String> words(Path file) throws IOException {
    List<String> words = List.of(decode(Files.readAllBytes(file)).split("\0", -1));
    return words.subList(0, words.size() - 1);
  }

  private static String decode(byte[] bytes) throws IOException {
    return UTF_8
        .newDecoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .replaceWith(NOT_UTF_8)
        .decode(ByteBuffer.wrap(bytes))
        .toString();
  }

  /** A variable's value, or the empty string if it is not set. */
  public String variable(String name) {
    return environment.getOrDefault(name, "");
  }

  /** The shell leaves the {@code ~} in {@code --state=~/x} to us. */
  public String expandHome(String typed) {
    String home = variable("HOME").isEmpty() ? System.getProperty("user.home") : variable("HOME");
    return typed.startsWith("~/") ? home + typed.substring(1) : typed;
  }

  /** A path as the user typed it, made absolute. */
  public Path path(String typed) {
    Path path = Path.of(expandHome(typed));
    return path.isAbsolute() ? path : Path.of(directory).resolve(path);
  }
}
