package dev.daybook.backend.attached;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.CompletableFuture;

/**
 * Flux offers a new configuration only to its modules, and the daemon is none. So the daemon loads
 * a small one, which passes each offer on and returns the answer.
 */
public final class ReloadModule {
  private static final String NAME = "job-manager-daybook";

  private ReloadModule() {}

  /** Loads the module, unless an earlier daemon already has. */
  public static CompletableFuture<?> load(Broker broker, StateDirectory dir) throws IOException {
    Path file = dir.root().resolve(NAME + ".py").toAbsolutePath();
    try (InputStream source =
        requireNonNull(ReloadModule.class.getResourceAsStream(NAME + ".py"))) {
      Files.copy(source, file, StandardCopyOption.REPLACE_EXISTING);
    }
    return broker
        .call("module.load", Json.object().put("path", file.toString()).set("args", Json.array()))
        .exceptionallyCompose(
            failure ->
                FutureFailures.errnumOf(failure) == Errno.EEXIST
                    ? CompletableFuture.completedFuture(Json.object())
                    : CompletableFuture.failedFuture(failure));
  }

  /** Removes the module. This never fails, since Flux's shutdown may have removed it already. */
  public static CompletableFuture<?> remove(Broker broker) {
    return broker
        .call("module.remove", Json.object().put("name", NAME))
        .exceptionally(gone -> Json.object());
  }
}
