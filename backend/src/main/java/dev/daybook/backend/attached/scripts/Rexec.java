package dev.daybook.backend.attached.scripts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Json;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Runs commands on brokers (RFC 42), a window of them at a time. It is called, and calls back, on
 * its loop. What waits for the window is bounded by the nodes that jobs hold.
 *
 * <p>The loss of our own connection says nothing of a node, so then there is no outcome: the next
 * daemon asks again.
 */
final class Rexec {
  static final int WINDOW = 512;

  /** A hung broker gives up its place after this, so that it cannot hold up the others. */
  private static final Duration LEASE = Duration.ofSeconds(2);

  private static final int STDOUT_AND_STDERR = 3;
  private static final int WAITABLE = 16;

  private final Broker broker;
  private final ConfinedThread loop;
  private final Queue<Consumer<Runnable>> waiting = new ArrayDeque<>();
  private final Set<Object> places = new HashSet<>();

  Rexec(Broker broker, ConfinedThread loop) {
    this.broker = broker;
    this.loop = loop;
  }

  /** For a short command with little output. It is killed if our connection ends. */
  void run(int rank, RemoteCommand command, Consumer<RemoteExit> then) {
    admit(
        leave -> {
          Responses responses =
              new Responses(
                  outcome -> {
                    leave.run();
                    deliver(outcome, then);
                  });
          broker.stream(
              rank,
              "rexec.exec",
              request(command.toJson(), STDOUT_AND_STDERR),
              response -> loop.run(() -> responses.take(response)));
        });
  }

  /** For a command that must outlive our connection. It leaves the window once it has started. */
  void runInBackground(int rank, String name, RemoteCommand command, Consumer<RemoteExit> then) {
    // The relay may still be waiting, for a daemon that is dead, on an earlier one of this name.
    String label = name + "-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    admit(
        leave -> {
          JsonNode request = request(command.toJson().put("label", label), WAITABLE);
          call(
              rank,
              "rexec.exec",
              request,
              started -> {
                leave.run();
                await(rank, label, then);
              },
              refusal -> {
                leave.run();
                deliver(refusal, then);
              });
        });
  }

  private void await(int rank, String label, Consumer<RemoteExit> then) {
    call(
        rank,
        "rexec.wait",
        Json.object().put("pid", -1).put("label", label),
        ended -> then.accept(RemoteExit.ended(ended.path("status").asInt(), ended.path("output"))),
        refusal -> deliver(refusal, then));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled.
  private void call(
      int rank,
      String topic,
      JsonNode body,
      Consumer<JsonNode> answered,
      Consumer<RemoteExit> refused) {
    broker
        .call(rank, topic, body)
        .whenComplete(
            (answer, failure) ->
                loop.run(
                    failure == null
                        ? () -> answered.accept(answer)
                        : () -> refused.accept(RemoteExit.refused(failure))));
  }

  private void deliver(RemoteExit outcome, Consumer<RemoteExit> then) {
    if (outcome.errnum() != Errno.ECONNRESET && !broker.lost().isDone()) {
      then.accept(outcome);
    }
  }

  private static JsonNode request(ObjectNode command, int flags) {
    return Json.object().put("flags", flags).set("cmd", command);
  }

  /** The request is given a way to leave the window. */
  private void admit(Consumer<Runnable> request) {
    waiting.add(request);
    fillWindow();
  }

  private void fillWindow() {
    while (places.size() < WINDOW && !waiting.isEmpty()) {
      Object place = new Object();
      places.add(place);
      Runnable leave =
          () -> {
            places.remove(place);
            fillWindow();
          };
      loop.after(LEASE, leave);
      waiting.remove().accept(leave);
    }
  }

  /** The stream of one command. */
  private static final class Responses {
    private final Consumer<RemoteExit> then;
    private final List<JsonNode> output = new ArrayList<>();
    private int waitStatus;

    Responses(Consumer<RemoteExit> then) {
      this.then = then;
    }

    void take(Message response) {
      if (response.errnum() == Errno.ENODATA) {
        then.accept(RemoteExit.ended(waitStatus, output));
      } else if (response.errnum() != 0) {
        then.accept(RemoteExit.refused(response.errnum(), response.errorText()));
      } else {
        JsonNode body = response.json();
        output.add(body.path("io"));
        waitStatus = body.path("status").asInt(waitStatus);
      }
    }
  }
}
