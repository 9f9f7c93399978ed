package dev.daybook.backend.attached.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.rpc.Accounts;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The Flux instance that the daemon is attached to. Any thread may call it, and one thread's
 * messages leave in order. Answers and handlers run on the link's own thread, and must not block.
 */
public interface Broker {
  /** The rank of whichever broker offers the service, starting from ours. */
  int ANY_RANK = -1;

  /** Fails with a {@code RefusedException} if the answer is an error. */
  CompletableFuture<JsonNode> call(int rank, String topic, @Nullable JsonNode body);

  default CompletableFuture<JsonNode> call(String topic, @Nullable JsonNode body) {
    return call(ANY_RANK, topic, body);
  }

  /**
   * Opens a stream, whose last response has an errnum. It is not resumed after a restart. Before a
   * successor says anything, the relay has ended the last daemon's streams from {@code resource},
   * {@code job-info}, {@code job-list}, {@code kvs-watch} and {@code groups}, so {@code
   * resource.acquire} is free. Others, such as a command under {@code rexec}, run on unheard.
   */
  void stream(int rank, String topic, @Nullable JsonNode body, Consumer<Message> onResponse);

  /** Publishes an event. A private one reaches only the instance's owner. */
  default CompletableFuture<JsonNode> publish(String topic, boolean isPrivate, JsonNode body) {
    byte[] payload = (Json.text(body) + "\0").getBytes(UTF_8);
    return call(
        "event.publish",
        Json.object()
            .put("topic", topic)
            .put("flags", isPrivate ? 32 : 0)
            .put("payload", Base64.getEncoder().encodeToString(payload)));
  }

  /** Adds a line to the log that {@code flux dmesg} shows, as the job manager's. */
  void log(boolean isError, String line);

  /** Sends a request with no matchtag. Its responses go to the handler of {@link #onUntagged}. */
  void sendUntagged(String topic, JsonNode body);

  /**
   * Takes the responses that have no matchtag, in order, beginning with those that the last daemon
   * left. The relay keeps each until the handler's future succeeds, so one may come twice.
   */
  void onUntagged(Function<Message, CompletableFuture<?>> handler);

  /**
   * Offers a service. The relay keeps each request until its last response, so one that the last
   * daemon left unanswered comes again.
   */
  CompletableFuture<?> serve(String service, Router router);

  /** The users that have been looked up for their requests. For a service's handlers. */
  Accounts accounts();

  /** Passes on a call of the daemon's own socket in its caller's name, and its answers back. */
  void forward(Call call);

  /**
   * Whether the last daemon's connection goes on, so that nothing sent to it has been lost. Of what
   * that daemon sent, the last may be missing; the rest reaches Flux before anything of this one's.
   */
  boolean isResumed();

  /** Ends, with an error, the streams that were open when an earlier relay died. */
  void endOrphanedStreams();

  /** Completes when the broker, or the relay, has gone. */
  CompletableFuture<?> lost();

  /** Waits for an answer, as a start does. The purpose completes the sentence "cannot ...". */
  static <T> T await(String purpose, CompletableFuture<T> answer) throws IOException {
    Duration patience = Duration.ofSeconds(30);
    try {
      return answer.copy().orTimeout(patience.toSeconds(), TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      Throwable cause = FutureFailures.causeOf(e);
      String why =
          cause instanceof TimeoutException
              ? "no answer within " + Fsd.format(patience)
              : cause.getMessage();
      throw new IOException("cannot " + purpose + ": " + why, cause);
    }
  }
}
