package dev.daybook.backend;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.mode.CloseStack;
import dev.daybook.backend.mode.Halts;
import dev.daybook.backend.mode.Mode;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.SocketServer;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A running backend. Closing it leaves the jobs running, for the next one to find. */
public final class Daemon implements AutoCloseable {
  private final CloseStack parts;
  private final EngineThread engine;
  private final Mode.Running mode;
  private final Router router;
  private final Optional<String> url;

  /**
   * The options of {@code serve}.
   *
   * @param pin confine the whole process to this host's system cores
   * @param http where to serve monitoring, if anywhere
   * @param broker the socket of the Flux broker to attach to, if any
   * @param member the directory of the member to serve as, if the journal is replicated
   */
  public record Options(
      @Nullable Path configFile,
      boolean pin,
      @Nullable InetSocketAddress http,
      @Nullable Path broker,
      @Nullable Path member) {}

  Daemon(
      CloseStack parts,
      EngineThread engine,
      Mode.Running mode,
      Router router,
      Optional<String> url) {
    this.parts = parts;
    this.engine = engine;
    this.mode = mode;
    this.router = router;
    this.url = url;
  }

  /** Returns once it serves and the events of its restart are durable. */
  public static Daemon start(StateDirectory dir, Options options) throws IOException {
    SocketServer.checkPath(dir.socket());
    CloseStack parts = new CloseStack();
    try {
      return new Startup(dir, options, parts).run();
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  /** Reads the configuration again. A refusal is logged too. Any thread may call it. */
  public CompletableFuture<?> reload(boolean force) {
    return mode.reload(force);
  }

  /** The topics that the daemon's socket serves. */
  Set<String> topics() {
    return router.topics();
  }

  /** Where monitoring is served, if it is. */
  public Optional<String> url() {
    return url;
  }

  /**
   * Returns when another thread closes it, or when the Flux instance shuts down. It throws if it
   * has had to halt.
   */
  public void awaitEnd() throws IOException {
    Halts.await(CompletableFuture.anyOf(engine.ended(), mode.ended()));
  }

  @Override
  public void close() {
    parts.close();
  }
}
