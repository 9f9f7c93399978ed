package dev.daybook.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.CallingProcess;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.command.WallClock;
import dev.daybook.cli.job.JobIds;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Prerequisite;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the words in options stand for. {@code {cc}} and {@code {line}} differ from job to job. The
 * time, files and {@code last} are looked up once, so that all the jobs of an array agree on them.
 */
final class Placeholders {
  private static final int MAX_FILE_BYTES = 8 << 20;

  private final Invocation invocation;
  private final Timestamp now = WallClock.now();
  private final Map<String, byte[]> files = new HashMap<>();
  private @Nullable String last;
  private @Nullable String cc;
  private @Nullable String line;
  private boolean hasUsedLine;

  Placeholders(Invocation invocation) {
    this.invocation = invocation;
  }

  /** Moves on to this job of an array. */
  void select(int index, @Nullable String ownLine) {
    cc = Integer.toString(index);
    line = ownLine;
  }

  String text(String typed) {
    return text(typed, UnaryOperator.identity());
  }

  /** A line is put in last, and escaped for the text around it, so that it stays text. */
  String text(String typed, UnaryOperator<String> escape) {
    String text = cc == null ? typed : typed.replace("{cc}", cc);
    if (line == null || !text.contains("{line}")) {
      return text;
    }
    hasUsedLine = true;
    return text.replace("{line}", escape.apply(line));
  }

  boolean hasUsedLine() {
    return hasUsedLine;
  }

  /** A dependency's value with {@code last} looked up. */
  String antecedent(String typed) {
    if (typed.equalsIgnoreCase(Prerequisite.ARRAY + "last")) {
      return Prerequisite.ARRAY + last().replace(Prerequisite.ARRAY, "");
    }
    return typed.equalsIgnoreCase("last") ? last() : typed;
  }

  <T> T value(String option, String typed, Function<String, T> parser) {
    return UsageException.parsing(option, text(typed), parser);
  }

  int count(String option, String typed, int least) {
    String digits = text(typed).strip();
    if (!digits.matches("[0-9]{1,9}") || Integer.parseInt(digits) < least) {
      throw new UsageException(
          option + ": expected a whole number from " + least + ", not '" + digits + "'");
    }
    return Integer.parseInt(digits);
  }

  CallingProcess caller() {
    return invocation.caller();
  }

  Timestamp now() {
    return now;
  }

  /**
   * The caller's newest job or, if that is one of an array, the array, as a dependency names it.
   */
  private String last() {
    if (last == null) {
      JobId id = JobIds.resolve("last", invocation);
      JsonNode array = JobIds.attributes(id, invocation, "array_id").path("array_id");
      last = array.isTextual() ? Prerequisite.ARRAY + array.asText() : id.f58Plain();
    }
    return last;
  }

  /** A file's content, or standard input's for {@code -}. */
  byte[] file(String name) {
    return files.computeIfAbsent(name, this::read);
  }

  String fileText(String name) {
    try {
      return UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(file(name)))
          .toString()
          .replace("\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new FailureException(name + ": not UTF-8; save it as UTF-8");
    }
  }

  private byte[] read(String name) {
    try (InputStream in = name.equals("-") ? caller().input() : open(caller().path(name))) {
      byte[] content = in.readNBytes(MAX_FILE_BYTES + 1);
      if (content.length > MAX_FILE_BYTES) {
        throw new FailureException(name + ": larger than the limit of 8 MiB");
      }
      return content;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static InputStream open(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new FailureException(file + ": a directory, where a file was expected");
    }
    return Files.newInputStream(file);
  }
}
