package dev.daybook.backend.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A plugin that is a command, in a process group of its own, with one JSON object a line. */
record CommandTransport(List<String> command) implements PluginRun.Transport {
  private static final Logger LOG = LoggerFactory.getLogger(CommandTransport.class);
  private static final int MAX_ANSWER_BYTES = 1 << 20;
  private static final int MAX_LOGGED_LINE_BYTES = 4096;
  private static final int MAX_LOGGED_LINES_PER_SECOND = 100;
  private static final int PIPE_BYTES = 1 << 16;

  /**
   * Reads a group's id, and kills the group when its input ends. The kernel ends that input however
   * the daemon dies.
   */
  private static final String GUARD = "read group && { read _; kill -s KILL -- \"-$group\"; }";

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Dismissing the guard cannot fail.
  public void serve(PluginRun run) throws IOException {
    Process guard =
        new ProcessBuilder("setsid", "/bin/sh", "-c", GUARD)
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
    try {
      ProcessBuilder builder = new ProcessBuilder("setsid", "--");
      builder.command().addAll(command);
      Process plugin = builder.start();
      run.whenEnded(plugin.toHandle()::destroyForcibly);
      guard.getOutputStream().write((plugin.pid() + "\n").getBytes(UTF_8));
      guard.getOutputStream().flush();
      // The plugin's children could otherwise hold its pipes open, and hide that it has ended.
      plugin.onExit().thenRun(() -> dismiss(guard));
      run.thread("answers", () -> readAnswers(run, plugin)).start();
      run.thread("stderr", () -> log(run.name(), plugin.getErrorStream())).start();
      writeQuestions(run, plugin);
    } catch (IOException e) {
      dismiss(guard);
      run.end("could not be started: " + e.getMessage());
    }
  }

  private static void dismiss(Process guard) {
    try {
      guard.getOutputStream().close();
    } catch (IOException e) {
      LOG.warn("A plugin's children may be left running: {}", e.getMessage());
    }
  }

  /**
   * Writes requests to the plugin. It flushes only when it has no more, so a burst costs few
   * writes.
   */
  private static void writeQuestions(PluginRun run, Process plugin) {
    try (OutputStream out = new BufferedOutputStream(plugin.getOutputStream(), PIPE_BYTES)) {
      for (ObjectNode question = run.take(); question != null; question = run.take()) {
        for (ObjectNode next = question; next != null; next = run.poll()) {
          out.write(Json.bytes(next));
          out.write('\n');
        }
        out.flush();
      }
    } catch (IOException e) {
      // The plugin's exit status or its timeout will name the cause better.
      LOG.debug("The {} has stopped reading", run.name(), e);
    }
  }

  private static void readAnswers(PluginRun run, Process plugin) {
    try (InputStream in = plugin.getInputStream()) {
      byte[] line;
      while (run.fault() == null && (line = BoundedLines.read(in, MAX_ANSWER_BYTES)) != null) {
        if (line.length > MAX_ANSWER_BYTES) {
          run.nonsense("a line is longer than 1 MiB");
        } else if (!new String(line, UTF_8).isBlank()) {
          run.answer(Json.parse(line));
        }
      }
      run.end(plugin.waitFor(1, SECONDS) ? describeExit(plugin.exitValue()) : "closed its output");
    } catch (FormatException e) {
      run.nonsense(e.getMessage());
    } catch (IOException | InterruptedException e) {
      run.end("could not be read: " + e);
    }
  }

  private static String describeExit(int status) {
    return switch (status) {
      case 126 -> "exited with status 126 (is its program executable?)";
      case 127 -> "exited with status 127 (does its program exist?)";
      default -> "exited with status " + status;
    };
  }

  private static void log(String name, InputStream stderr) {
    long secondBeganNanos = System.nanoTime();
    int lines = 0;
    try (stderr) {
      byte[] line;
      while ((line = BoundedLines.read(stderr, MAX_LOGGED_LINE_BYTES)) != null) {
        if (System.nanoTime() - secondBeganNanos > SECONDS.toNanos(1)) {
          secondBeganNanos = System.nanoTime();
          lines = 0;
        }
        if (++lines <= MAX_LOGGED_LINES_PER_SECOND) {
          LOG.info("{}: {}", name, BoundedLines.printable(new String(line, UTF_8)));
        } else if (lines == MAX_LOGGED_LINES_PER_SECOND + 1) {
          LOG.warn("The {} writes too much to stderr; the rest of this second is left out", name);
        }
      }
    } catch (IOException e) {
      LOG.warn("Could not read the {}'s stderr: {}", name, e.getMessage());
    }
  }
}
