package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.daybook.backend.host.ProcessUser;
import dev.daybook.backend.host.SystemTools;
import dev.daybook.statemachine.format.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Prepares a job's spool directory and starts its supervisor. Any thread may call it. */
final class SupervisorLauncher {
  private static final String SCRIPT = "supervisor.sh";
  private static final String RESET_SIGNALS = "--default-signal";

  private final ProcessTable table;
  private final ProcessUser identity;
  private final FifoStock bells;
  private final String fluxUri;
  private final Path script;

  private final String resetSignals;

  SupervisorLauncher(Path root, String fluxUri, ProcessTable table, ProcessUser identity)
      throws IOException {
    this.table = table;
    this.identity = identity;
    this.fluxUri = fluxUri;
    this.bells = new FifoStock(root);
    String trial = "command -v taskset && setsid --fork --wait env -S true";
    if (!SystemTools.succeeds(List.of(SystemTools.SHELL, "-c", trial))) {
      throw new IOException(
          "running jobs needs setsid and taskset (util-linux 2.32) and env (coreutils 8.30)"
              + " on the PATH");
    }
    // Enterprise Linux 8 is one release of coreutils short of this option.
    resetSignals = SystemTools.succeeds(List.of("env", RESET_SIGNALS, "true")) ? RESET_SIGNALS : "";
    script = install(root);
  }

  /** Renames the script into place, since running supervisors still read the one before. */
  private static Path install(Path root) throws IOException {
    Path script = root.resolve(SCRIPT);
    byte[] text = SystemTools.script(SupervisorLauncher.class, SCRIPT).getBytes(US_ASCII);
    // A restart must work on a full disk.
    if (Files.exists(script) && Arrays.equals(Files.readAllBytes(script), text)) {
      return script;
    }
    Path draft = Files.write(root.resolve(SCRIPT + ".new"), text);
    return Files.move(draft, script, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Launches an unclaimed job. If this throws, the claim tells whether the job runs even so. */
  void launch(Spool spool, Launch launch) throws IOException {
    Optional<GuestUser> guest = guestOf(launch);
    Tasks tasks = new Tasks(launch, guest.map(GuestUser::tmpdir).orElse(spool.tmpdir()));
    String plan = LaunchScript.write(tasks, spool, fluxUri, guest.isPresent());

    Spool.deleteTree(spool.directory());
    spool.write(spool.plan(), plan);
    spool.reserveStatus();
    if (guest.isPresent()) {
      guest.get().admit(spool, tasks);
    } else {
      FileArchive.extract(tasks.system().path("files"), Files.createDirectory(spool.tmpdir()));
    }
    if (tasks.areFed()) {
      StdinFiles.of(spool).create(bells, tasks.all().size());
    }
    spool.write(spool.layout(), Json.text(TaskLayout.of(tasks).toJson()));
    startSupervisor(spool, tasks, guest);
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

  /**
   * Java ties up a thread for each of its children, so the supervisor is a grandchild. Its parent
   * waits only to keep the pipes open while we talk.
   */
  private void startSupervisor(Spool spool, Tasks tasks, Optional<GuestUser> guest)
      throws IOException {
    List<String> command =
        List.of(
            "setsid",
            "--fork",
            "--wait",
            SystemTools.SHELL,
            script.toString(),
            spool.directory().toString(),
            resetSignals,
            guest.map(user -> Long.toString(user.userid())).orElse(""));
    ProcessBuilder builder = SystemTools.isolated(command).redirectError(spool.log().toFile());
    builder.environment().put(LaunchScript.TMPDIR, tasks.tmpdir().toString());
    Process parent = builder.start();
    try (BufferedReader fromSupervisor = parent.inputReader(US_ASCII);
        OutputStream toSupervisor = parent.getOutputStream()) {
      String pid = fromSupervisor.readLine();
      if (pid == null) {
        throw new IOException("its supervisor did not start; see " + spool.log());
      }
      spool.claimFor(
          table
              .identify(Long.parseLong(pid))
              .orElseThrow(() -> new IOException("its supervisor was killed")));
      toSupervisor.write('\n');
    } finally {
      parent.destroyForcibly();
    }
  }
}
