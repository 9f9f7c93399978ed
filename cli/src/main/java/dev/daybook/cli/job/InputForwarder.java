package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.ConnectionException;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Sends the command's standard input to a job, and all of it again to any replacement, through
 * restarts of the backend. It has threads and connections of its own.
 */
public final class InputForwarder implements AutoCloseable {
  private static final int PIECE_BYTES = 256 << 10;
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Invocation invocation;

  /**
   * All the input read so far, kept for a replacement job. The backend's limit bounds it. An empty
   * piece marks the end.
   */
  private final List<byte[]> pieces = new CopyOnWriteArrayList<>();

  private volatile boolean closed;

  public InputForwarder(Invocation invocation) {
    this.invocation = invocation;
  }

  /** Nothing is read until the job has started. */
  public void forwardTo(JobId id) {
    AtomicBoolean feeding = new AtomicBoolean();
    AtomicBoolean replaced = new AtomicBoolean();
    inBackground(
        client -> {
          watch(
              client,
              id,
              "guest.exec.eventlog",
              event -> {
                if (event.path("name").asText().equals("shell.init") && !feeding.getAndSet(true)) {
                  String topic = event.at("/context/service").asText() + ".stdin";
                  inBackground(new Feed(event.at("/context/leader-rank").asInt(), topic, replaced));
                }
              });
          watch(
              client,
              id,
              "eventlog",
              event ->
                  EventlogLines.replacement(id, event)
                      .filter(next -> !replaced.getAndSet(true))
                      .ifPresent(this::forwardTo));
          client.awaitAtMost(0);
        });
  }

  private static void watch(Client client, JobId id, String path, Consumer<JsonNode> onEvent) {
    EventlogRequests.watchOnceCreated(
        client,
        id,
        path,
        response -> {
          if (response.errnum() == 0) {
            EventlogLines.parse(response.json().path("event").asText()).forEach(onEvent);
          }
        });
  }

  /** Repeats the work on a new connection whenever one is lost. */
  private void inBackground(Consumer<Client> work) {
    Runnable untilDone =
        () -> {
          while (!closed) {
            try (Client client = invocation.connect()) {
              work.accept(client);
              return;
            } catch (ConnectionException e) {
              LockSupport.parkNanos(RETRY_NANOS);
            }
          }
        };
    Thread thread = new Thread(untilDone, "input");
    thread.setDaemon(true);
    thread.start();
  }

  /** One job's place in the input. */
  private final class Feed implements Consumer<Client> {
    private final int rank;
    private final String topic;
    private final AtomicBoolean replaced;
    private int next;
    private long offset;

    Feed(int rank, String topic, AtomicBoolean replaced) {
      this.rank = rank;
      this.topic = topic;
      this.replaced = replaced;
    }

    @Override
    public void accept(Client client) {
      for (boolean ended = false; !ended && !closed && !replaced.get(); next++) {
        byte[] data = piece(next);
        ended = data.length == 0;
        try {
          client.call(rank, topic, request(data));
        } catch (RefusedException e) {
          // Too much input is an exception on the job, which is shown as any other is.
          if (!ended && e.errnum() != Errno.EOVERFLOW) {
            invocation.terminal().message("standard input was not taken: " + e.getMessage());
          }
          return;
        }
        offset += data.length;
      }
    }

    private JsonNode request(byte[] data) {
      ObjectNode request =
          Json.object().put("stream", "stdin").put("rank", "all").put("offset", offset);
      return data.length == 0
          ? request.put("eof", true)
          : request.put("encoding", "base64").put("data", Base64.getEncoder().encodeToString(data));
    }
  }

  /** A piece that has been read does not wait for a thread that is reading the next. */
  private byte[] piece(int index) {
    if (index == pieces.size()) {
      synchronized (pieces) {
        if (index == pieces.size()) {
          pieces.add(read(invocation.caller().input()));
        }
      }
    }
    return pieces.get(index);
  }

  private byte[] read(InputStream input) {
    try {
      byte[] buffer = new byte[PIECE_BYTES];
      return Arrays.copyOf(buffer, isBehindTerminal() ? 0 : Math.max(0, input.read(buffer)));
    } catch (IOException e) {
      invocation.terminal().message("cannot read standard input: " + e.getMessage());
      return new byte[0];
    }
  }

  /** Reading the terminal from the background would stop this process. */
  private static boolean isBehindTerminal() throws IOException {
    String stat = Files.readString(Path.of("/proc/self/stat"));
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 7);
    String group = fields[2];
    String foreground = fields[5];
    return !foreground.equals("-1")
        && !foreground.equals(group)
        && Files.readSymbolicLink(Path.of("/proc/self/fd/0"))
            .toString()
            .matches("/dev/(pts|tty).*");
  }

  @Override
  public void close() {
    closed = true;
  }
}
