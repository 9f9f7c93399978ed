package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.print.ProgressLine;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.Errno;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.util.concurrent.atomic.AtomicBoolean;

/** Shows a job's terminal and types into it, by the protocol of Flux's job shell. */
final class TerminalSession {
  private final Invocation invocation;
  private final JobId id;
  private final Keyboard keyboard;
  private long shownBytes;

  TerminalSession(Invocation invocation, JobId id, Keyboard keyboard) {
    this.invocation = invocation;
    this.id = id;
    this.keyboard = keyboard;
  }

  /**
   * Returns once the job has ended. After a lost connection, another call goes on where this one
   * was.
   */
  void run() {
    Client client = invocation.client();
    AtomicBoolean answered = new AtomicBoolean();
    AtomicBoolean ended = new AtomicBoolean();
    ProgressLine line = new ProgressLine(invocation.terminal(), "job");
    line.showWaitOf(id);
    EventlogRequests.watchOnceCreated(
        client,
        id,
        "guest.exec.eventlog",
        response -> {
          answered.set(true);
          line.close();
          if (response.errnum() == 0) {
            EventlogLines.parse(response.json().path("event").asText()).stream()
                .filter(event -> event.at("/context/pty").isTextual())
                .forEach(event -> attach(client, event.path("context")));
          }
        });
    EventlogRequests.watch(client, id, "eventlog", response -> ended.set(response.errnum() != 0));
    try {
      client.awaitUntil(() -> answered.get() || ended.get());
      if (answered.get()) {
        client.awaitAtMost(0);
      } else {
        // The job has ended, so the watch may never be answered.
        invocation.close();
      }
    } finally {
      line.close();
      keyboard.takeBack();
    }
  }

  private void attach(Client client, JsonNode shell) {
    int rank = shell.path("leader-rank").asInt();
    String topic = shell.path("service").asText() + "." + shell.path("pty").asText();
    ObjectNode request =
        Json.object().put("type", "attach").put("mode", "rw").put("offset", shownBytes);
    client.subscribe(
        rank,
        topic,
        request.set("winsize", Keyboard.size()),
        response -> {
          if (response.errnum() != 0) {
            keyboard.takeBack();
            if (response.errnum() != Errno.ENODATA) {
              invocation.terminal().message("lost the job's terminal: " + response.errorText());
            }
            return;
          }
          JsonNode news = response.json();
          switch (news.path("type").asText()) {
            case "attach" -> keyboard.lendTo(keys -> client.tell(rank, topic, keys));
            case "data" -> show(LiveOutput.bytesOf(news));
            default -> {}
          }
        });
  }

  private void show(byte[] bytes) {
    shownBytes += bytes.length;
    invocation.terminal().passOutput(bytes);
  }
}
