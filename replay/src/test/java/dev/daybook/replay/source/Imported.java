package dev.daybook.replay.source;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.source.input.Decompression;
import dev.daybook.replay.why.Explanation;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A source as it was opened, with the recordings to open. */
record Imported(History history, List<String> warnings) {
  static final Path RECORDINGS = Path.of("src/test/resources/flux");

  static Imported from(Path path) throws IOException {
    List<String> warnings = new ArrayList<>();
    return new Imported(Sources.open(path, warnings::add, (seq, total) -> {}), warnings);
  }

  static Path instance(String name) {
    return RECORDINGS.resolve("instances").resolve(name);
  }

  /** The recordings that the state machine's own tests use too. */
  static Path common(String instance, String name) {
    return Path.of(
        "../statemachine/src/test/resources/flux/instances", instance, name + ".jsonl.gz");
  }

  /** Fills a directory with an instance's streams, or its dump, or all that there is. */
  static Imported of(String instance, String form, Path dir) throws IOException {
    if (form.equals("dump")) {
      return from(instance(instance).resolve("dump.tgz"));
    }
    try (Stream<Path> files = Files.list(instance(instance))) {
      for (Path file : files.toList()) {
        if (form.equals("all") || file.getFileName().toString().contains("journal")) {
          Files.copy(file, dir.resolve(file.getFileName()));
        }
      }
    }
    Files.copy(common(instance, "job-journal"), dir.resolve("jobs"));
    return from(dir);
  }

  static List<JsonNode> lines(Path file) throws IOException {
    try (BufferedReader text = Decompression.text(Decompression.open(Files.newInputStream(file)))) {
      return text.lines().map(Json::parse).toList();
    }
  }

  State end() throws IOException {
    return history.at(Until.END).state();
  }

  List<Job> jobs() throws IOException {
    return end().jobs().stream().toList();
  }

  Explanation why(Job job) throws IOException {
    History.Scene scene = history.at(Until.END);
    return Explanation.of(history, scene, job, scene.state().time());
  }

  List<ClusterEvent> clusterEvents() throws IOException {
    List<ClusterEvent> events = new ArrayList<>();
    history.read(
        Until.seq(0),
        Until.END,
        new Observer() {
          @Override
          public void onCluster(ClusterEvent event) {
            events.add(event);
          }
        });
    return events;
  }
}
