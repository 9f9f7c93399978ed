package dev.daybook.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.print.Terminal;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Passes on a job's output events (RFC 24), each byte once. It counts bytes rather than events,
 * because a restarted backend may cut the same output into other pieces.
 */
final class LiveOutput {
  private final Terminal terminal;
  private final Consumer<JsonNode> onRedirect;
  private final Map<String, Long> positions = new HashMap<>();
  private final Map<String, Long> shown = new HashMap<>();
  private boolean answered;
  private boolean over;

  LiveOutput(Terminal terminal, Consumer<JsonNode> onRedirect) {
    this.onRedirect = onRedirect;
    this.terminal = terminal;
  }

  boolean isOver() {
    return over;
  }

  /** Whether the current watch has had no answer. */
  boolean isSilent() {
    return !answered && !over;
  }

  /** A new watch starts again from the first byte. */
  void rewind() {
    positions.clear();
    answered = false;
  }

  void accept(Message response) {
    answered = true;
    if (response.errnum() == 0) {
      EventlogLines.parse(response.json().path("event").asText()).forEach(this::show);
      return;
    }
    over = true;
    // A simulated job, or one that could not start, has no output to be found.
    if (response.errnum() != Errno.ENODATA && response.errnum() != Errno.ENOENT) {
      terminal.message("cannot show the job's output: " + response.errorText());
    }
  }

  private void show(JsonNode event) {
    JsonNode context = event.path("context");
    switch (event.path("name").asText()) {
      case "data" -> data(context);
      case "redirect" -> onRedirect.accept(context);
      case "log" -> {
        if (advance("log", 1) > 0) {
          terminal.message(context.path("message").asText());
        }
      }
      default -> {}
    }
  }

  private void data(JsonNode context) {
    byte[] bytes = bytesOf(context);
    String stream = context.path("stream").asText();
    int unseen = advance(stream + " " + context.path("rank").asText(), bytes.length);
    byte[] rest = Arrays.copyOfRange(bytes, bytes.length - unseen, bytes.length);
    if (stream.equals("stderr")) {
      terminal.passError(rest);
    } else {
      terminal.passOutput(rest);
    }
  }

  static byte[] bytesOf(JsonNode data) {
    String text = data.path("data").asText();
    boolean base64 = data.path("encoding").asText().equals("base64");
    return base64 ? Base64.getDecoder().decode(text) : text.getBytes(UTF_8);
  }

  /** Moves on by {@code length} in one source, and returns how much of that is new. */
  private int advance(String source, int length) {
    long end = positions.merge(source, (long) length, Long::sum);
    long unseen = Math.max(0, end - shown.getOrDefault(source, 0L));
    shown.merge(source, end, Math::max);
    return (int) unseen;
  }
}
