package dev.daybook.backend.attached.scripts;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.WaitStatus;
import java.util.Base64;
import java.util.List;

/**
 * What came of a command on one rank.
 *
 * @param errnum 0, or why the broker gave no status; {@code error} then says so in words
 */
record RemoteExit(int waitStatus, String stdout, String stderr, int errnum, String error) {
  /** From RFC 42's I/O objects. */
  static RemoteExit ended(int waitStatus, Iterable<JsonNode> output) {
    return new RemoteExit(waitStatus, text(output, "stdout"), text(output, "stderr"), 0, "");
  }

  static RemoteExit refused(int errnum, String error) {
    return new RemoteExit(
        0, "", "", errnum, errnum == Errno.EHOSTUNREACH ? "its broker was lost" : error);
  }

  /** From the failure of a call. */
  static RemoteExit refused(Throwable failure) {
    Throwable cause = FutureFailures.causeOf(failure);
    return cause instanceof RefusedException refusal
        ? refused(refusal.errnum(), String.valueOf(refusal.getMessage()))
        : refused(Errno.EPROTO, String.valueOf(cause));
  }

  boolean isRefused() {
    return errnum != 0;
  }

  boolean isRankLost() {
    return errnum == Errno.EHOSTUNREACH;
  }

  int exitCode() {
    return WaitStatus.exitCode(waitStatus);
  }

  /** The lines of standard error, fit for a log. */
  List<String> complaints() {
    return stderr.lines().map(line -> line.replaceAll("\\p{Cc}", " ")).toList();
  }

  private static String text(Iterable<JsonNode> output, String stream) {
    StringBuilder text = new StringBuilder();
    for (JsonNode io : output) {
      if (io.path("stream").asText().equals(stream)) {
        String data = io.path("data").asText();
        boolean encoded = io.path("encoding").asText().equals("base64");
        text.append(encoded ? new String(Base64.getDecoder().decode(data), UTF_8) : data);
      }
    }
    return text.toString().stripTrailing();
  }
}
