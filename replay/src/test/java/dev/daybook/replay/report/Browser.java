package dev.daybook.replay.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Headless Chromium, driven over its DevTools protocol. */
final class Browser implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Process process;
  private final WebSocket socket;
  private final BlockingQueue<JsonNode> inbox = new LinkedBlockingQueue<>();
  private final List<JsonNode> notifications = new ArrayList<>();
  private String session = "";
  private int lastCall;
  private boolean isPressed;

  static Optional<Path> onPath() {
    return Pattern.compile(":")
        .splitAsStream(requireNonNullElse(System.getenv("PATH"), ""))
        .map(directory -> Path.of(directory, "chromium"))
        .filter(Files::isExecutable)
        .findFirst();
  }

  Browser(Path chromium, Path profile) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                chromium.toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=1400,1000",
                "--remote-debugging-port=0",
                "--user-data-dir=" + profile,
                "about:blank"));
    if (Files.getAttribute(profile, "unix:uid").equals(0)) {
      command.add("--no-sandbox");
    }
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      socket = connect(profile.resolve("DevToolsActivePort"));
      JsonNode tab = call("Target.createTarget", Json.object().put("url", "about:blank"));
      ObjectNode attach = Json.object().put("flatten", true).set("targetId", tab.get("targetId"));
      session = call("Target.attachToTarget", attach).path("sessionId").asText();
      Stream.of("Page", "Runtime", "Log", "Network")
          .forEach(domain -> call(domain + ".enable", Json.object()));
    } catch (RuntimeException e) {
      process.destroy();
      throw e;
    }
  }

  /** Loads a report, and gives the page its controller as {@code report}. */
  void open(Path page) {
    notifications.clear();
    call("Page.navigate", Json.object().put("url", page.toUri().toString()));
    while (heard("Page.loadEventFired").isEmpty()) {
      notifications.add(receive());
    }
    evaluate("loaded.then(made => { window.report = made; })");
  }

  JsonNode evaluate(String expression) {
    JsonNode answer =
        call(
            "Runtime.evaluate",
            Json.object()
                .put("expression", expression)
                .put("awaitPromise", true)
                .put("returnByValue", true));
    assertThat(answer.path("exceptionDetails")).as(expression).isEmpty();
    return answer.at("/result/value");
  }

  String text(String id) {
    return evaluate("byId('" + id + "').textContent").asText();
  }

  /** A real event of the mouse, at a point given as {@code {x, y}}. */
  void mouse(String type, JsonNode point) {
    ObjectNode event = Json.object().put("type", type);
    isPressed = type.equals("mousePressed") || (isPressed && type.equals("mouseMoved"));
    event.put("button", isPressed || type.equals("mouseReleased") ? "left" : "none");
    event.put("buttons", isPressed ? 1 : 0).put("clickCount", 1);
    call("Input.dispatchMouseEvent", event.setAll((ObjectNode) point));
  }

  void type(String id, String text) {
    evaluate("byId('" + id + "').focus()");
    call("Input.insertText", Json.object().put("text", text));
  }

  /** The notifications of one kind since the page was opened. */
  List<JsonNode> heard(String method) {
    return notifications.stream().filter(it -> it.path("method").asText().equals(method)).toList();
  }

  @Override
  public void close() {
    List<ProcessHandle> helpers = process.descendants().toList();
    socket.abort();
    process.destroy();
    process.onExit().join();
    helpers.forEach(ProcessHandle::destroyForcibly);
    // They write in the profile, which is removed next. A zombie has no command.
    await()
        .atMost(PATIENCE)
        .until(() -> helpers.stream().allMatch(helper -> helper.info().command().isEmpty()));
  }

  private WebSocket connect(Path portFile) {
    List<String> address =
        await()
            .atMost(PATIENCE)
            .ignoreExceptions()
            .until(() -> Files.readAllLines(portFile), lines -> lines.size() == 2);
    WebSocket.Listener listener =
        new WebSocket.Listener() {
          private final StringBuilder message = new StringBuilder();

          @Override
          public @Nullable CompletionStage<?> onText(
              WebSocket from, CharSequence part, boolean last) {
            message.append(part);
            if (last) {
              inbox.add(Json.parse(message.toString()));
              message.setLength(0);
            }
            from.request(1);
            return null;
          }
        };
    return HttpClient.newHttpClient()
        .newWebSocketBuilder()
        .buildAsync(URI.create("ws://127.0.0.1:" + address.get(0) + address.get(1)), listener)
        .join();
  }

  private JsonNode call(String method, ObjectNode params) {
    ObjectNode call = Json.object().put("id", ++lastCall).put("method", method);
    if (!session.isEmpty()) {
      call.put("sessionId", session);
    }
    socket.sendText(Json.text(call.set("params", params)), true).join();
    JsonNode message = receive();
    while (message.path("id").asInt() != lastCall) {
      notifications.add(message);
      message = receive();
    }
    assertThat(message.path("error")).as(method).isEmpty();
    return message.path("result");
  }

  private JsonNode receive() {
    try {
      return requireNonNull(inbox.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS), "no answer");
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
