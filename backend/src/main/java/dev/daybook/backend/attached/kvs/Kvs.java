package dev.daybook.backend.attached.kvs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Flux's key-value store (RFC 11), as far as the daemon uses it. Any thread. */
public record Kvs(Broker broker) {
  private static final String PRIMARY = "primary";
  private static final int READ_DIRECTORY = 1;
  private static final int READ_REFERENCE = 16;
  private static final int REPLACE = 0;
  private static final int APPEND = 32;
  private static final int WATCH_APPENDS = 4 | 256;

  public static String directoryOf(JobId id) {
    return "job." + id.dothex();
  }

  /** The names in a directory, or none if there is no such directory. */
  CompletableFuture<List<String>> list(String key) {
    return find(key, READ_DIRECTORY)
        .thenApply(
            found ->
                found
                    .map(response -> Fields.of(response.at("/val/data"), key).keys())
                    .orElse(List.of()));
  }

  /** A key's text, or empty if there is no such key. */
  public CompletableFuture<Optional<String>> lookup(String key) {
    return find(key, 0).thenApply(found -> found.map(Kvs::textOf));
  }

  /** Text that changes with anything under a directory, as the KVS stores by content. */
  CompletableFuture<String> hashOf(String key) {
    return find(key, READ_REFERENCE).thenApply(found -> found.map(Json::text).orElse("none"));
  }

  private CompletableFuture<Optional<JsonNode>> find(String key, int flags) {
    return broker
        .call(
            "kvs.lookup",
            Json.object().put("key", key).put("namespace", PRIMARY).put("flags", flags))
        .thenApply(Optional::of)
        .exceptionallyCompose(
            failure -> {
              // ENOTSUP: a guest's key leads to a namespace that is gone, as after a broker's
              // crash.
              int errnum = FutureFailures.errnumOf(failure);
              return errnum == Errno.ENOENT || errnum == Errno.ENOTSUP
                  ? CompletableFuture.completedFuture(Optional.empty())
                  : CompletableFuture.failedFuture(failure);
            });
  }

  /** Gives the text of a running job's own key and all that is appended, until it is no more. */
  public void watch(JobId id, String key, Consumer<String> onText, Runnable onEnd) {
    broker.stream(
        Broker.ANY_RANK,
        "kvs-watch.lookup",
        Json.object()
            .put("key", key)
            .put("namespace", "job-" + id.decimal())
            .put("flags", WATCH_APPENDS),
        response -> {
          if (response.errnum() == 0) {
            onText.accept(textOf(response.json()));
          } else {
            onEnd.run();
          }
        });
  }

  private static String textOf(JsonNode response) {
    return new String(
        Base64.getDecoder().decode(response.path("val").path("data").asText()), UTF_8);
  }

  /** The entries of an RFC 18 eventlog. A line that is not JSON gives one with no name. */
  public static List<JsonNode> entriesOf(String eventlog) {
    return eventlog.lines().map(Kvs::entryOf).toList();
  }

  private static JsonNode entryOf(String line) {
    try {
      return Json.parse(line);
    } catch (FormatException garbled) {
      return Json.object();
    }
  }

  CompletableFuture<?> commit(Changes changes) {
    return broker.call(
        "kvs.commit",
        Json.object().put("namespace", PRIMARY).put("flags", 0).set("ops", changes.ops));
  }

  /** Changes that happen together or not at all. */
  static final class Changes {
    private final ArrayNode ops = Json.array();
    private long bytes;

    void put(String key, String text) {
      write(key, REPLACE, text);
    }

    void append(String key, String text) {
      write(key, APPEND, text);
    }

    void remove(String key) {
      ops.addObject().put("key", key).put("flags", REPLACE).putNull("dirent");
    }

    boolean isEmpty() {
      return ops.isEmpty();
    }

    long bytes() {
      return bytes;
    }

    private void write(String key, int flags, String text) {
      String data = Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
      bytes += data.length();
      ops.addObject()
          .put("key", key)
          .put("flags", flags)
          .putObject("dirent")
          .put("ver", 1)
          .put("type", "val")
          .put("data", data);
    }
  }
}
