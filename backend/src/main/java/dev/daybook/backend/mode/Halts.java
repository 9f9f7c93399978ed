package dev.daybook.backend.mode;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Waits for what a daemon cannot go on without. */
public final class Halts {
  private Halts() {}

  /** A failure is worded as the reason for a halt. */
  public static void await(CompletableFuture<?> future) throws IOException {
    try {
      future.join();
    } catch (CompletionException e) {
      Throwable cause =
          e.getCause() instanceof UncheckedIOException unchecked
              ? unchecked.getCause()
              : e.getCause();
      throw new IOException(
          "halted: " + (cause instanceof IOException ? cause.getMessage() : cause), cause);
    }
  }
}
