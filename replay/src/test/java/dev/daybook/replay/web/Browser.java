package dev.daybook.replay.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Headless Chromium, driven over its DevTools protocol. */
public final class Browser implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Process process;
  private final WebSocket socket;
  private final BlockingQueue<JsonNode> inbox = new LinkedBlockingQueue<>();
  private final List<JsonNode> notifications = new ArrayList<>();
  private String session = "";
  private int lastCall;
  private boolean isPressed;

  public static Optional<Path> onPath() {
    return Pattern.compile(":")
        .splitAsStream(requireNonNullElse(System.getenv("PATH"), ""))
        .map(directory -> Path.of(directory, "chromium"))
        .filter(Files::isExecutable)
        .findFirst();
  }

  public Browser(Path chromium, Path profile) throws IOException {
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

  /** Loads a page afresh, and gives it its controller as {@code app}. */
  public void open(String url) {
    navigate("about:blank");
    navigate(url);
    evaluate("loaded.then(made => { window.app = made; })");
  }

  private void navigate(String url) {
    evaluate("0");
    notifications.clear();
    call("Page.navigate", Json.object().put("url", url));
    while (heard("Page.loadEventFired").isEmpty()) {
      notifications.add(receive());
    }
  }

  /** A phone has touch, and is 390 pixels wide. */
  public void imitate(boolean isPhone, String media, String colours) {
    call(
        "Emulation.setDeviceMetricsOverride",
        Json.object()
            .put("width", isPhone ? 390 : 1400)
            .put("height", isPhone ? 844 : 1000)
            .put("deviceScaleFactor", 1)
            .put("mobile", isPhone));
    call(
        "Emulation.setTouchEmulationEnabled",
        Json.object().put("enabled", isPhone).put("maxTouchPoints", 2));
    ObjectNode medium = Json.object().put("media", media);
    medium
        .putArray("features")
        .addObject()
        .put("name", "prefers-color-scheme")
        .put("value", colours);
    call("Emulation.setEmulatedMedia", medium);
  }

  public JsonNode evaluate(String expression) {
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

  public String text(String id) {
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

  /** Clicks, with the mouse, the first link or button within an element whose text begins so. */
  public void click(String id, String text) {
    JsonNode point = middleOf(id, text);
    mouse("mousePressed", point);
    mouse("mouseReleased", point);
  }

  public JsonNode middleOf(String id, String text) {
    settle();
    return evaluate(
        """
        (control => {
          control.scrollIntoView({ block: 'center' });
          const { x, y, width, height } = control.getClientRects()[0];
          return { x: x + width / 2, y: y + height / 2 };
        })([byId('%1$s'), ...byId('%1$s').querySelectorAll('*')]
          .find(it => it.matches('a, button, input') && it.textContent.startsWith('%2$s')))
        """
            .formatted(id, text));
  }

  void wheel(JsonNode point, int down, boolean withControl) {
    ObjectNode event = Json.object().put("type", "mouseWheel").put("deltaX", 0).put("deltaY", down);
    call(
        "Input.dispatchMouseEvent",
        event.put("modifiers", withControl ? 2 : 0).setAll((ObjectNode) point));
  }

  /** A real event of some fingers. */
  public void touch(String type, JsonNode... points) {
    ObjectNode event = Json.object().put("type", type);
    ArrayNode fingers = event.putArray("touchPoints");
    for (JsonNode point : points) {
      fingers.addObject().put("id", fingers.size()).setAll((ObjectNode) point);
    }
    call("Input.dispatchTouchEvent", event);
  }

  /** A key by the name that pages know it by. */
  public void press(String key) {
    int code = Map.of("Enter", 13, "Tab", 9, "Escape", 27).getOrDefault(key, 0);
    for (String type : List.of("keyDown", "keyUp")) {
      ObjectNode event =
          Json.object().put("type", type).put("key", key).put("windowsVirtualKeyCode", code);
      call("Input.dispatchKeyEvent", code == 13 ? event.put("text", "\r") : event);
    }
    settle();
  }

  /** Types in place of what an input has. */
  public void type(String id, String text) {
    settle();
    evaluate("byId('%1$s').focus(); byId('%1$s').select()".formatted(id));
    call("Input.insertText", Json.object().put("text", text));
  }

  /** Returns once what was asked for has been drawn. */
  public void settle() {
    evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))");
  }

  public void awaitText(String id, String... expected) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .untilAsserted(() -> assertThat(text(id)).contains(expected));
  }

  void awaitTrue(String expression) {
    await(expression)
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .until(() -> evaluate(expression).asBoolean());
  }

  /** What axe-core finds wrong with the page as it is. */
  JsonNode accessibilityViolations() throws IOException {
    try (InputStream axe = requireNonNull(Browser.class.getResourceAsStream("/axe.min.js"))) {
      evaluate("if (!window.axe) {" + new String(axe.readAllBytes(), UTF_8) + "\n}; 0");
    }
    return evaluate(
        "axe.run({ preload: false }).then(({ violations }) => violations.map(it => `${it.id}: ${it.nodes[0].html}`))");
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
