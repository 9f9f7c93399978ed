package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Three members of a group, run through {@code bin/daybook} in a site's directory. */
final class ReplicaGroup {
  static final List<String> NAMES = List.of("a", "b", "c");

  private final RealBackend site;
  private final Function<String, List<String>> host;
  private final Map<String, Launched> running = new HashMap<>();

  /** {@code host} gives what goes before a command that is to run on a member's host. */
  ReplicaGroup(RealBackend site, UnaryOperator<String> address, Function<String, List<String>> host)
      throws Exception {
    this.site = site;
    this.host = host;
    site.daybook(
            Stream.concat(
                    Stream.of("replica", "init", "keys"),
                    NAMES.stream().map(name -> name + "=" + address.apply(name)))
                .toArray(String[]::new))
        .result();
  }

  Path state(String name) {
    return site.file("state-" + name);
  }

  Launched daybook(String name, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(host.apply(name));
    command.addAll(List.of(RealBackend.LAUNCHER.toString(), "--state", state(name).toString()));
    command.addAll(List.of(arguments));
    return site.launch(command.toArray(String[]::new));
  }

  /** Does not wait. */
  Launched serve(String name, String... options) throws IOException {
    Stream<String> command =
        Stream.of("serve", "--config", "cluster.toml", "--member", "keys/" + name);
    return start(name, Stream.concat(command, Stream.of(options)).toArray(String[]::new));
  }

  /** Does not wait. */
  Launched replicate(String name) throws IOException {
    return start(name, "replica", "run", "--member", "keys/" + name);
  }

  private Launched start(String name, String... arguments) throws IOException {
    running.put(name, daybook(name, arguments));
    return running.get(name);
  }

  /** The latest start on a member's directory. */
  Launched process(String name) {
    return running.get(name);
  }

  void kill(String name) {
    process(name).process().destroyForcibly().onExit().join();
  }

  void stop(String name) throws Exception {
    process(name).process().destroy();
    process(name).result();
  }

  /** Jobs that outlive their backend still write there, so the directory is moved away. */
  void wipe(String name) throws IOException {
    kill(name);
    Files.move(state(name), site.file("lost-" + UUID.randomUUID()));
  }

  JsonNode call(String backend, String topic, @Nullable JsonNode body) {
    try (Client client = Client.connect(state(backend).resolve("socket"))) {
      return client.call(topic, body);
    }
  }

  /**
   * Waits until every member has all that the backend had when this was first seen to be healthy.
   */
  void awaitHealth(String backend) {
    AtomicLong wanted = new AtomicLong(Long.MAX_VALUE);
    RealBackend.eventually()
        .untilAsserted(
            () -> {
              JsonNode status = call(backend, "daybook.status", null);
              assertThat(status.path("health").asText()).as("%s", status).isEqualTo("ready");
              wanted.compareAndSet(Long.MAX_VALUE, status.at("/journal/seq").asLong());
              assertThat(status.path("replicas"))
                  .hasSize(NAMES.size())
                  .allMatch(
                      member ->
                          member.path("reachable").asBoolean()
                              && member.path("seq").asLong() >= wanted.get());
            });
  }

  String digest(String name) throws Exception {
    return daybook(name, "journal", "verify", "--json")
        .jsonLines()
        .get(0)
        .required("digest")
        .asText();
  }
}
