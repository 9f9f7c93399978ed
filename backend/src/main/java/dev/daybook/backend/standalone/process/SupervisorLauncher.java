package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.daybook.backend.host.ProcessUser;
import dev.daybook.backend.host.SystemTools;
import dev.daybook.statemachine.format.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * Prepares a job's spool directory, and has its supervisor forked by a process that is kept for
 * that. Java would tie up a thread for each child of its own. Any thread may call it.
 */
final class SupervisorLauncher implements AutoCloseable {
  private final Path root;
  private final ProcessUser identity;
  private final String fluxUri;
  private final OutputQuota quota;
  private Process forker;

  /** Returns once no request of an earlier daemon can still start a job. */
  SupervisorLauncher(Path root, String fluxUri, ProcessUser identity, OutputQuota quota)
      throws IOException {
    this.root = root;
    this.identity = identity;
    this.fluxUri = fluxUri;
    this.quota = quota;
    this.forker = startForker(root);
  }

  private static Process startForker(Path root) throws IOException {
    Process forker =
        SystemTools.isolated(SupervisorProgram.command("launch", root))
            .redirectError(Redirect.appendTo(Spool.logOf(root).toFile()))
            .start();
    try (BufferedReader said = forker.inputReader(US_ASCII)) {
      if (!"ready".equals(said.readLine())) {
        throw new IOException("the supervisor did not start; see " + Spool.logOf(root));
      }
    }
    return forker;
  }

  /**
   * Launches an unclaimed job. Just before, it gives the pid of the process that will fork its
   * supervisor.
   */
  void launch(Spool spool, Launch launch, LongConsumer onRequest) throws IOException {
    Optional<GuestUser> guest = guestOf(launch);
    Tasks tasks = new Tasks(launch, guest.map(GuestUser::tmpdir).orElse(spool.tmpdir()));
    LaunchPlan plan = new LaunchPlan(tasks, fluxUri);
    plan.limitOutput(quota);
    if (guest.isPresent()) {
      plan.runAs(guest.get());
    }
    spool.createAfresh();
    Files.write(spool.plan(), plan.bytes());
    if (guest.isPresent()) {
      guest.get().write(spool);
    }
    if (tasks.areFed()) {
      StdinFiles.of(spool).create();
    }
    spool.write(spool.layout(), Json.text(TaskLayout.of(tasks).toJson()));
    fork(spool.id().decimal() + " " + tasks.memoryLimitBytes() + "\n", onRequest);
  }

  /** A job may have been accepted by an earlier daemon that had more rights. */
  private Optional<GuestUser> guestOf(Launch launch) throws IOException {
    Optional<String> refusal = identity.refusal(launch.userid());
    if (refusal.isPresent()) {
      throw new IOException(refusal.get());
    }
    return launch.userid() == identity.userid()
        ? Optional.empty()
        : Optional.of(GuestUser.of(launch.userid(), launch.id()));
  }

  private synchronized void fork(String request, LongConsumer onRequest) throws IOException {
    if (!forker.isAlive()) {
      forker = startForker(root);
    }
    onRequest.accept(forker.pid());
    forker.getOutputStream().write(request.getBytes(US_ASCII));
    forker.getOutputStream().flush();
  }

  /** The forker exits at the end of its input. */
  @Override
  public synchronized void close() throws IOException {
    forker.getOutputStream().close();
  }
}
