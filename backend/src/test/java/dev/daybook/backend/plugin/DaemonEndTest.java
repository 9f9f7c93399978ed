package dev.daybook.backend.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.backend.Daemon;
import dev.daybook.backend.Daemons;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;

/** A plugin and its children end with the daemon, and its call in flight is made again. */
public class DaemonEndTest extends PluginFixture {
  private static final String DEAF_HOOK = "next; sleep 60 & echo $$ $! >new; mv new pids; wait";

  /** It is named only by the jar that a test makes. */
  public static final class FromJar implements PriorityPlugin {
    @Override
    public void prioritize(String job, LongConsumer priority) {
      priority.accept(42);
    }
  }

  static final class Forked {
    private Forked() {}

    public static void main(String[] arguments) throws IOException {
      Daemon daemon =
          Daemons.start(new StateDirectory(Path.of(arguments[0])), Path.of(arguments[1]));
      System.out.println("ready");
      daemon.awaitEnd();
    }
  }

  @Test
  void whenItIsClosed() throws IOException {
    start("[dispatch]\nhook = " + shell(DEAF_HOOK));
    JobId job = submit(60);
    List<Path> hook = awaitHook();

    stop();

    eventually(() -> hook.stream().noneMatch(DaemonEndTest::isRunning));
    runsOnlyOnceANewHookAccepts(job);
  }

  @Test
  void whenItIsKilled() throws IOException {
    Process daemon =
        fork(
            config(
                "[priority]\ntype = 'command'\nservice = '%s'\n[dispatch]\nhook = %s"
                    .formatted(FromJar.class.getName(), shell(DEAF_HOOK))));
    try {
      assertThat(daemon.inputReader().readLine())
          .as(Files.readString(directory.resolve("stderr")))
          .isEqualTo("ready");
      connect();
      JobId job = submit(60);
      assertThat(awaitPriority(job)).isEqualTo(42);
      List<Path> hook = awaitHook();

      daemon.destroyForcibly().onExit().join();

      eventually(() -> hook.stream().noneMatch(DaemonEndTest::isRunning));
      stop();
      runsOnlyOnceANewHookAccepts(job);
    } finally {
      daemon.destroyForcibly();
    }
  }

  private void runsOnlyOnceANewHookAccepts(JobId job) throws IOException {
    start("[dispatch]\nhook = " + shell("while next; do : >asked; say '\"accept\": true'; done"));
    awaitEvent(job, "clean");
    assertThat(directory.resolve("asked")).exists();
    assertThat(events(job, "alloc")).hasSize(1);
  }

  private Process fork(Path config) throws IOException {
    try (var jar = new JarOutputStream(Files.newOutputStream(directory.resolve("site.jar")))) {
      jar.putNextEntry(new JarEntry("META-INF/services/" + PriorityPlugin.class.getName()));
      jar.write(FromJar.class.getName().getBytes(UTF_8));
    }
    ProcessBuilder java =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Forked.class.getName(),
            state().root().toString(),
            config.toString());
    // The journal needs the packages that the build opens to this JVM.
    java.command().addAll(1, ManagementFactory.getRuntimeMXBean().getInputArguments());
    java.environment().put("DAYBOOK_PLUGIN_PATH", directory.toString());
    return java.redirectError(directory.resolve("stderr").toFile()).start();
  }

  /** The hook and its child, under /proc, once it has read a call. */
  private List<Path> awaitHook() throws IOException {
    Path pids = directory.resolve("pids");
    eventually(() -> Files.exists(pids));
    List<Path> processes = new ArrayList<>();
    for (String pid : Files.readString(pids).strip().split(" ", -1)) {
      processes.add(Path.of("/proc", pid));
    }
    assertThat(processes).hasSize(2).allMatch(DaemonEndTest::isRunning);
    return processes;
  }

  /** A zombie, which nothing may reap in a container, has no program. */
  private static boolean isRunning(Path process) {
    return Files.exists(process.resolve("exe"));
  }
}
