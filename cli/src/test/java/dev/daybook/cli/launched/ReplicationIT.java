package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.testing.FreePorts;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A site's way into a group and out again, as docs/guides/replication.md tells it. */
class ReplicationIT {
  @RegisterExtension
  final RealBackend site =
      new RealBackend(
          "[[resource.config]]\nhosts = 'n0'\ncores = '0'\n[journal]\nsnapshot-size = '1K'\n");

  @Test
  void aBackendJoinsAGroupLosesItsHostAndThenItsMajority() throws Exception {
    Map<String, Integer> ports =
        Map.of("a", FreePorts.next(), "b", FreePorts.next(), "c", FreePorts.next());
    ReplicaGroup group =
        new ReplicaGroup(site, name -> "127.0.0.1:" + ports.get(name), name -> List.of());
    site.launch(
            "env",
            "DAYBOOK_JAVA_OPTS=-Xlog:class+load:classes.log " + RealBackend.JAVA_OPTIONS,
            RealBackend.LAUNCHER.toString(),
            "serve",
            "--config",
            "cluster.toml",
            "--state",
            "state-a")
        .awaitOutput("ready");
    group.daybook("a", "run", "--env=TOKEN=hunter2", "true").result();
    ProcessHandle alone =
        ProcessHandle.of(group.call("a", "daybook.status", null).path("pid").asLong())
            .orElseThrow();
    alone.destroy();
    alone.onExit().join();
    assertThat(site.file("classes.log"))
        .content()
        .contains("daybook.backend.Startup")
        .doesNotContain("org.apache.ratis");

    group.replicate("b");
    group.replicate("c");
    assertThat(group.serve("a").awaitOutput("ready").err()).doesNotContain("org.apache.ratis");
    String running =
        group.daybook("a", "submit", "sh", "-c", "touch started; sleep 600").result().strip();
    String waiting =
        group.daybook("a", "submit", "--env=WORD=kept", "printenv", "WORD").result().strip();
    eventually().until(() -> Files.exists(site.file("started")));
    group.awaitHealth("a");

    // A replica takes snapshots and erases secrets by itself.
    assertThat(blobsOf(group, "b")).contains("hunter2");
    group.daybook("a", "purge", "--force", "--num-limit=0").result();
    eventually().ignoreExceptions().until(() -> !blobsOf(group, "b").contains("hunter2"));
    eventually().until(() -> !Snapshot.list(new StateDirectory(group.state("b"))).isEmpty());

    List<JsonNode> onA = group.daybook("a", "tail", "--json").jsonLines();
    group.wipe("a");
    assertThat(
            group
                .daybook("c", "tail", "--json", "--after", onA.get(2).path("cursor").asText())
                .jsonLines())
        .isEqualTo(onA.subList(3, onA.size()));
    group.stop("b");
    assertRefused(group.daybook("b", "serve"), "add --member");
    String url = PrometheusIT.urlIn(group.serve("b", "--http", "0").awaitOutput("ready").out());
    group.daybook("b", "wait", waiting).result();
    assertThat(group.daybook("b", "logs", waiting).result()).isEqualTo("kept\n");
    assertThat(group.daybook("b", "eventlog", running).result()).contains("lost in a takeover");
    assertThat(group.daybook("b", "status").result()).contains("ready", "a: unreachable");
    assertThat(PrometheusIT.fetch(url + "/metrics"))
        .contains(
            "daybook_replica_reachable{member=\"a\"} 0.0",
            "daybook_replica_reachable{member=\"c\"} 1.0");

    group.wipe("c");
    eventually()
        .until(
            () ->
                group.call("b", "daybook.status", null).path("health").asText().equals("degraded"));
    assertRefused(group.daybook("b", "submit", "true"), "a and c cannot be reached");
    group.stop("b");
    assertThat(group.daybook("b", "replica", "recover").result()).contains("after that is missing");
    group.daybook("b", "serve").awaitOutput("ready");
    assertThat(group.daybook("b", "queue", "status").result()).contains("stopped");
    assertThat(group.daybook("b", "jobs", "--all", "--json").jsonLines()).hasSize(2);
  }

  private static void assertRefused(Launched command, String cause) throws Exception {
    assertThat(command.exitCode()).isEqualTo(1);
    assertThat(command.err()).contains(cause);
  }

  private static String blobsOf(ReplicaGroup group, String name) throws IOException {
    StringBuilder all = new StringBuilder();
    try (Stream<Path> files = Files.list(group.state(name).resolve("blobs"))) {
      for (Path file : files.toList()) {
        all.append(Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    return all.toString();
  }
}
