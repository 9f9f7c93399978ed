package dev.daybook.cli.command;

import dev.daybook.cli.print.Terminal;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** One run of the command: its global options, its caller, and its connection to the backend. */
@Command(
    name = "daybook",
    description = "An event-sourced job manager for HPC clusters.",
    footer = {"  daybook serve &", "  daybook run -n 2 hostname", "  daybook jobs -a"})
public final class Invocation implements AutoCloseable {
  @Option(
      names = "--state",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = {
        "The state directory. Default: $DAYBOOK_STATE,",
        "else ~/.local/state/daybook."
      })
  @Nullable String state;

  @Option(names = "--debug", scope = ScopeType.INHERIT, description = "Show stack traces.")
  boolean debug;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private final CallingProcess caller;
  private final Terminal terminal;
  private @Nullable Client client;
  private @Nullable SilenceWatch silence;
  private @Nullable Endpoint endpoint;

  Invocation(CallingProcess caller, Terminal terminal) {
    this.caller = caller;
    this.terminal = terminal;
  }

  /** See {@link QuickParsedCommand#take}. */
  boolean take(String option, PlainArguments arguments) {
    boolean mine = option.equals("--state");
    if (mine) {
      state = arguments.value();
    }
    return mine;
  }

  public CallingProcess caller() {
    return caller;
  }

  public Terminal terminal() {
    return terminal;
  }

  public StateDirectory stateDirectory() {
    return new StateDirectory(stateRoot());
  }

  /** The directory that a command's argument names or, without one, the usual one. */
  public StateDirectory stateDirectory(@Nullable String argument) {
    if (argument != null && argument.isEmpty()) {
      throw new UsageException("SOURCE is empty; name a directory, or leave it out");
    }
    return argument == null ? stateDirectory() : new StateDirectory(caller.path(argument));
  }

  private Path stateRoot() {
    if (state != null) {
      if (state.isEmpty()) {
        throw new UsageException("--state needs a directory");
      }
      return caller.path(state);
    }
    if (!caller.variable("DAYBOOK_STATE").isEmpty()) {
      return caller.path(caller.variable("DAYBOOK_STATE"));
    }
    // XDG says to ignore a relative path.
    String xdg = caller.variable("XDG_STATE_HOME");
    return caller.path(xdg.startsWith("/") ? xdg : "~/.local/state").resolve("daybook");
  }

  /** The connection to the backend, made on first use. For the command's own thread only. */
  public Client client() {
    if (client == null) {
      if (silence == null) {
        silence = new SilenceWatch(endpoint(), terminal);
      }
      client = connect();
    }
    return client;
  }

  /** A further connection, which the caller closes. Any thread may call this. */
  public Client connect() {
    return endpoint().connect();
  }

  /**
   * Where the backend is. It is chosen once, so that a command waits for a backend that restarts.
   */
  public synchronized Endpoint endpoint() {
    if (endpoint == null) {
      boolean isNamed = state != null || !caller.variable("DAYBOOK_STATE").isEmpty();
      endpoint =
          isNamed
              ? new Endpoint(stateDirectory().socket())
              : Endpoint.find(stateDirectory(), caller.variable("FLUX_URI"));
    }
    return endpoint;
  }

  /** Drops the connection. The next {@link #client} makes a new one. */
  @Override
  public void close() {
    if (silence != null) {
      silence.close();
      silence = null;
    }
    if (client != null) {
      client.close();
      client = null;
    }
  }
}
