package dev.daybook.cli.history;

import dev.daybook.backend.monitor.http.HttpServer;
import dev.daybook.backend.monitor.http.HttpToken;
import dev.daybook.backend.monitor.http.ListenAddress;
import dev.daybook.backend.monitor.http.MonitoringRoutes;
import dev.daybook.backend.monitor.http.WebRoutes;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.print.Terminal;
import dev.daybook.replay.web.WebView;
import dev.daybook.replay.zone.LocalZone;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code daybook web}. */
@Command(
    name = "web",
    description =
        "Serve a page that shows the cluster, live or at any past instant. It needs no backend.",
    footer = {"  daybook web", "  daybook web last-year.sacct --http 8080"})
public final class WebCommand implements Subcommand {
  @Mixin SourceArgument source = new SourceArgument();

  @Option(
      names = "--http",
      paramLabel = "[HOST:]PORT",
      description = "Where to listen. Default: a free port on loopback.")
  String http = "0";

  @Mixin PeriodOptions period = new PeriodOptions();

  @Override
  public int run(Invocation invocation) throws IOException {
    InetSocketAddress address = UsageException.parsing("--http", http, ListenAddress::parse);
    HttpToken token = HttpToken.random();
    Terminal terminal = invocation.terminal();
    try (HttpServer server = new HttpServer(address);
        WebRoutes routes = new WebRoutes(read(invocation), token, address)) {
      server.serve(
          new MonitoringRoutes(
              null, () -> CompletableFuture.completedFuture(List.of()), null, routes));
      terminal.line("ready: " + server.url() + "/?token=" + token.text());
      terminal.flush();
      new CountDownLatch(1).await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return 0;
  }

  private WebView read(Invocation invocation) throws IOException {
    Terminal terminal = invocation.terminal();
    return source.ask(
        invocation,
        history ->
            new WebView(
                history,
                source.name(invocation),
                terminal.sourceWarnings(),
                period.from(history),
                period.to(history, terminal),
                LocalZone.rules()));
  }
}
