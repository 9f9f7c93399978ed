package dev.daybook.cli.job;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.SignalHandler;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * This process's terminal, while a job has it. Java cannot set a terminal's mode, so {@code stty}
 * does.
 */
public final class Keyboard implements AutoCloseable {
  private static final byte[] END_OF_INPUT = {4};

  private final InputStream input;

  /** Empty if standard input is not a terminal. */
  private final String savedMode = stty("-g");

  private @Nullable Predicate<ObjectNode> receiver;
  private boolean isReading;

  Keyboard(InputStream input) {
    this.input = input;
  }

  /** Passes every key, and every change of size, to a receiver, which says if it took them. */
  synchronized void lendTo(Predicate<ObjectNode> job) {
    receiver = job;
    notifyAll();
    if (!savedMode.isEmpty()) {
      stty("raw", "-echo");
    }
    if (!isReading) {
      isReading = true;
      SignalHandler.on(
          "WINCH", () -> send(Json.object().put("type", "resize").set("winsize", size())));
      Thread thread = new Thread(this::read, "keyboard");
      thread.setDaemon(true);
      thread.start();
    }
  }

  private void read() {
    byte[] keys = new byte[4096];
    try {
      for (int count; (count = input.read(keys)) > 0; ) {
        type(Arrays.copyOf(keys, count));
      }
    } catch (IOException hungUp) {
      // The job sees the same as at the end of a file.
    }
    type(END_OF_INPUT);
  }

  private void type(byte[] keys) {
    send(
        Json.object()
            .put("type", "data")
            .put("encoding", "base64")
            .put("data", Base64.getEncoder().encodeToString(keys)));
  }

  /** Waits out a restart of the backend. */
  private synchronized void send(ObjectNode request) {
    try {
      while (receiver == null || !receiver.test(request)) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** As Flux's terminal protocol has it. Without a terminal, it is the traditional one. */
  public static ObjectNode size() {
    String typed = stty("size");
    String[] size = (typed.matches("[1-9]\\d{0,3} [1-9]\\d{0,3}") ? typed : "24 80").split(" ", 2);
    return Json.object()
        .put("rows", Integer.parseInt(size[0]))
        .put("cols", Integer.parseInt(size[1]));
  }

  private static String stty(String... arguments) {
    var command =
        new ProcessBuilder("stty")
            .redirectInput(ProcessBuilder.Redirect.INHERIT)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    command.command().addAll(List.of(arguments));
    try (InputStream answer = command.start().getInputStream()) {
      return new String(answer.readAllBytes(), US_ASCII).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Gives the terminal its own mode back, in which messages read well and Ctrl-C cancels the job.
   */
  synchronized void takeBack() {
    if (receiver != null && !savedMode.isEmpty()) {
      stty(savedMode);
    }
    receiver = null;
  }

  @Override
  public void close() {
    takeBack();
  }
}
