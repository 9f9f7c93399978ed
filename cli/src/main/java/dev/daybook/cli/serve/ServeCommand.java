package dev.daybook.cli.serve;

import dev.daybook.backend.Daemon;
import dev.daybook.backend.attached.FluxInstance;
import dev.daybook.backend.monitor.http.ListenAddress;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.SignalHandler;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replication.SupersededException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code daybook serve}. */
@Command(
    description =
        "Run the backend in the foreground. SIGTERM or Ctrl-C stops it and leaves jobs running. SIGHUP reloads.",
    footer = {
      "  daybook serve --config cluster.toml --http 9100",
      "  daybook serve --config cluster.toml --check"
    })
public final class ServeCommand implements Subcommand {
  /** Tells whatever restarts a backend not to, as that would take the journal back. */
  private static final int TAKEN_OVER = 3;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "The configuration, in TOML. Default: that of the last start, or else this host with one queue.")
  @Nullable String config;

  @Option(
      names = "--check",
      description = "Only check the file of --config. A backend may be running.")
  boolean check;

  @Option(
      names = "--attach",
      description = "Be the job manager and scheduler of the Flux instance at $FLUX_URI.")
  boolean attach;

  @Option(names = "--pin", description = "Run the backend on this host's system-cores only.")
  boolean pin;

  @Option(
      names = "--http",
      paramLabel = "[HOST:]PORT",
      description =
          "Serve /healthz, /metrics and /events. A bare port is on loopback. Default: off.")
  @Nullable String http;

  @Option(
      names = "--member",
      paramLabel = "DIR/NAME",
      description =
          "Serve as this member of a group, from daybook replica init, and take over from its backend.")
  @Nullable String member;

  @Override
  public int run(Invocation invocation) throws IOException {
    if (!check) {
      return serve(invocation);
    } else if (config == null) {
      throw new UsageException("--check needs --config FILE");
    } else if (attach) {
      throw new UsageException("--check does not know Flux's nodes; leave out --attach");
    } else {
      ConfigCheck.run(invocation.caller().path(config), invocation.terminal());
    }
    return 0;
  }

  private int serve(Invocation invocation) throws IOException {
    try {
      startAndWait(invocation);
      return 0;
    } catch (IOException e) {
      if (!(e instanceof SupersededException || e.getCause() instanceof SupersededException)) {
        throw e;
      }
      invocation.terminal().message(String.valueOf(e.getMessage()));
      return TAKEN_OVER;
    }
  }

  private void startAndWait(Invocation invocation) throws IOException {
    StateDirectory dir = invocation.stateDirectory();
    Daemon daemon =
        Daemon.start(
            dir,
            new Daemon.Options(
                config == null ? null : invocation.caller().path(config),
                pin,
                http == null ? null : UsageException.parsing("--http", http, ListenAddress::parse),
                attach ? FluxInstance.socketOf(invocation.caller().variable("FLUX_URI")) : null,
                member == null ? null : invocation.caller().path(member)));
    SignalHandler.on(
        "HUP",
        () -> {
          var unused = daemon.reload(false);
        });
    Foreground.run(
        invocation,
        "FLUX_URI=local://" + dir.socket() + daemon.url().map(url -> " " + url).orElse(""),
        daemon,
        daemon::awaitEnd);
  }
}
