package dev.daybook.backend.attached;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * The daemon lists jobs itself. Flux's job-list is in the way if it was loaded before the daemon
 * came, as in an instance that an older release was attached to.
 */
final class JobListModule {
  private JobListModule() {}

  static void removeIfLoaded(Broker broker) throws IOException {
    Broker.await(
        "unload job-list",
        broker
            .call("module.remove", Json.object().put("name", "job-list"))
            .exceptionallyCompose(
                failure ->
                    FutureFailures.errnumOf(failure) == Errno.ENOENT
                        ? CompletableFuture.completedFuture(Json.object())
                        : CompletableFuture.failedFuture(failure)));
  }
}
