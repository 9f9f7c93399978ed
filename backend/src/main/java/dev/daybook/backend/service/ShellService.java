package dev.daybook.backend.service;

import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.server.RpcException;
import java.util.regex.Pattern;

/** The service that a job's {@code shell.init} event names, to which Flux's attach sends input. */
final class ShellService {
  private ShellService() {}

  static void addTo(Router router) {
    router.add(Pattern.compile("\\d+-shell-\\w+\\.stdin"), ShellService::input);
  }

  /** A task's input is a file or empty, so it is at its end already. */
  private static void input(Call call) {
    if (call.fields().has("data")) {
      // Only for this errno does Flux's attach say "stdin not accepted by job".
      throw new RpcException(
          Errno.ENOSYS, "Daybook does not forward standard input; submit with --input=FILE");
    }
    call.acknowledge();
  }
}
