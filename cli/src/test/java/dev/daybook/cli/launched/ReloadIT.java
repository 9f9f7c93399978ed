package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.format.JobId;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReloadIT {
  @RegisterExtension final RealBackend backend = new RealBackend(nodes("n0"));

  @Test
  void theCommandAndSighupTakeAGoodFileAndDropNoClientJobOrStream() throws Exception {
    backend.start();
    Launched tail = backend.daybook("tail", "--follow");
    String running = backend.daybook("submit", "-N1", "sleep", "600").result().strip();
    Launched waiting = backend.daybook("run", "-N1", "echo", "on the new node");
    eventually().until(() -> backend.daybook("jobs", "--json").jsonLines().size() == 2);

    assertThat(reload(nodes("n[0-1]") + "colour = 1").err()).contains("cluster.toml", "colour");
    Files.writeString(backend.file("cluster.toml"), nodes("n[0-1]"));
    backend.daemon().signal("HUP");

    assertThat(waiting.result()).isEqualTo("on the new node\n");
    assertThat(reload(nodes("n1")).err()).contains("would fail 1 job", "--force");
    assertThat(backend.job(JobId.parse(running)).has("result")).isFalse();
    backend.daybook("reload", "--force").result();
    assertThat(backend.eventlogUntilInactive(JobId.parse(running)).toString())
        .contains("node-failure");
    tail.awaitOutput("node-failure");
  }

  @Test
  void systemdIsToldOfReadinessOnlyOnceTheBackendAnswers() throws Exception {
    String systemd =
        """
      import os, socket, subprocess, sys
      inbox = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
      inbox.bind("notify")
      os.environ["NOTIFY_SOCKET"] = os.path.abspath("notify")
      subprocess.Popen([sys.argv[1], "serve"], stdout=subprocess.DEVNULL)
      print(inbox.recv(100).decode(), flush=True)
      subprocess.run([sys.argv[1], "status"], check=True)
      """;

    assertThat(backend.launch("python3", "-c", systemd, RealBackend.LAUNCHER.toString()).result())
        .startsWith("READY=1\n");
  }

  /** Returns a reload that was refused. */
  private Launched reload(String config) throws Exception {
    Files.writeString(backend.file("cluster.toml"), config);
    Launched reload = backend.daybook("reload");
    assertThat(reload.exitCode()).isEqualTo(1);
    return reload;
  }

  private static String nodes(String hosts) {
    return "[[resource.config]]\nhosts = '" + hosts + "'\ncores = '0'\n";
  }
}
