package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.ConnectionException;
import dev.daybook.statemachine.format.Json;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Three hosts go through faults under a stream of real jobs. It has two takeovers or, with {@code
 * -Dfaults=N}, so many at random. {@code -Dseed} repeats their order.
 */
class ReplicationFaultsIT {
  private static final int PORT = 7070;

  private enum Fault {
    ISOLATE_BACKEND_AND_TAKE_OVER,
    WIPE_BACKEND_AND_TAKE_OVER,
    // These are left to the long form.
    LOSE_MAJORITY,
    TAKE_OVER_FROM_LIVE_BACKEND,
    FREEZE_BACKEND_AND_TAKE_OVER,
    CUT_ONE_WAY,
    TAKE_OVER_ON_A_MEMBER_THAT_IS_BEHIND,
    KILL_BACKEND,
    KILL_ALL,
    KILL_REPLICA,
    WIPE_REPLICA,
    FREEZE_REPLICA,
    ISOLATE_REPLICA
  }

  @RegisterExtension final RealBackend site = new RealBackend();

  private final long seed = Long.getLong("seed", new Random().nextLong());
  private final Random random = new Random(seed);
  private final Map<String, Submitter> submitters = new HashMap<>();
  private HostNetwork network;
  private ReplicaGroup group;
  private String backend = "a";

  @Test
  void noAcknowledgedJobIsLostOrStartsTwiceAndAllMembersEndAlike() throws Exception {
    network = new HostNetwork(site, ReplicaGroup.NAMES);
    group = new ReplicaGroup(site, name -> network.address(name) + ":" + PORT, network::on);
    group.replicate("b");
    group.replicate("c");
    group.serve(backend).awaitOutput("ready");
    try {
      for (String name : ReplicaGroup.NAMES) {
        submitters.put(name, new Submitter(group.state(name).resolve("socket"), site.file("")));
      }
      for (Fault fault : faults()) {
        awaitHealth();
        suffer(fault);
      }
      awaitHealth();
    } catch (Exception | AssertionError e) {
      StringBuilder logs = new StringBuilder("seed " + seed);
      for (String name : ReplicaGroup.NAMES) {
        logs.append("\n").append(name).append(" said: ").append(group.process(name).err());
      }
      throw new AssertionError(logs.toString(), e);
    } finally {
      for (Submitter submitter : submitters.values()) {
        submitter.close();
      }
    }
    checkTheEnd();
  }

  private List<Fault> faults() {
    List<Fault> all = List.of(Fault.values());
    Integer count = Integer.getInteger("faults");
    return count == null
        ? all.subList(0, all.indexOf(Fault.LOSE_MAJORITY))
        : random.ints(count, 0, all.size()).mapToObj(all::get).toList();
  }

  private void awaitHealth() {
    submitters.get(backend).awaitAcknowledgements(1 + random.nextInt(10));
    group.awaitHealth(backend);
  }

  private void suffer(Fault fault) throws Exception {
    List<String> replicas = new ArrayList<>(ReplicaGroup.NAMES);
    replicas.remove(backend);
    Collections.shuffle(replicas, random);
    String old = backend;
    String one = replicas.get(0);
    String other = replicas.get(1);
    Submitter stream = submitters.get(old);
    System.out.printf("%s, with the backend on %s, and %s%n", fault, old, one);
    switch (fault) {
      case ISOLATE_BACKEND_AND_TAKE_OVER -> {
        network.isolate(old);
        takeOverOn(one);
        requireNoAnswerFrom(old);
        network.heal();
        awaitExitAndReplicate(old);
      }
      case WIPE_BACKEND_AND_TAKE_OVER -> {
        group.wipe(old);
        takeOverOn(one);
        group.replicate(old);
      }
      case FREEZE_BACKEND_AND_TAKE_OVER -> {
        group.process(old).signal("STOP");
        takeOverOn(one);
        group.process(old).signal("CONT");
        requireNoAnswerFrom(old);
        awaitExitAndReplicate(old);
      }
      case LOSE_MAJORITY -> {
        group.kill(one);
        network.isolate(other);
        stream.awaitRefusal();
        network.heal();
        group.replicate(one);
      }
      case CUT_ONE_WAY -> {
        List<String> ends = new ArrayList<>(ReplicaGroup.NAMES);
        Collections.shuffle(ends, random);
        if (random.nextBoolean()) {
          network.dropPackets(ends.get(0), ends.get(1));
        } else {
          network.dropCalls(ends.get(0), ends.get(1), PORT);
        }
        stream.awaitAnswers(10 + random.nextInt(80));
        network.heal();
      }
      case TAKE_OVER_FROM_LIVE_BACKEND -> {
        takeOverOn(one);
        requireNoAnswerFrom(old);
        awaitExitAndReplicate(old);
      }
      case TAKE_OVER_ON_A_MEMBER_THAT_IS_BEHIND -> {
        group.kill(one);
        stream.awaitAcknowledgements(10 + random.nextInt(300));
        group.kill(old);
        takeOverOn(one);
        group.replicate(old);
      }
      case KILL_BACKEND -> {
        group.kill(old);
        takeOverOn(old);
      }
      case KILL_ALL -> {
        ReplicaGroup.NAMES.forEach(group::kill);
        group.replicate(other);
        takeOverOn(one);
        group.replicate(old);
      }
      case KILL_REPLICA, WIPE_REPLICA -> {
        if (fault == Fault.KILL_REPLICA) {
          group.kill(one);
        } else {
          group.wipe(one);
        }
        stream.awaitAcknowledgements(1 + random.nextInt(50));
        group.replicate(one);
      }
      case FREEZE_REPLICA -> {
        group.process(one).signal("STOP");
        stream.awaitAcknowledgements(10 + random.nextInt(100));
        group.process(one).signal("CONT");
      }
      case ISOLATE_REPLICA -> {
        network.isolate(one);
        stream.awaitAcknowledgements(10 + random.nextInt(100));
        network.heal();
      }
    }
  }

  private void takeOverOn(String name) throws Exception {
    group.kill(name);
    group.serve(name).awaitOutput("ready");
    backend = name;
    submitters.get(name).awaitAcknowledgements(1);
  }

  private void requireNoAnswerFrom(String old) {
    assertThatThrownBy(() -> group.call(old, "job-list.job-stats", Json.object()))
        .satisfiesAnyOf(
            refused -> assertThat(refused).hasMessageContaining("no majority"),
            gone -> assertThat(gone).isInstanceOf(ConnectionException.class));
  }

  private void awaitExitAndReplicate(String old) throws Exception {
    assertThat(group.process(old).exitCode()).isEqualTo(3);
    assertThat(group.process(old).err()).contains("the backend on " + backend + " has taken over");
    group.replicate(old);
  }

  private void checkTheEnd() throws Exception {
    group.call(backend, "job-manager.drain", null);
    Map<Long, JsonNode> jobs = new HashMap<>();
    group
        .daybook(backend, "jobs", "--all", "--json", "--count", "0")
        .jsonLines()
        .forEach(job -> jobs.put(job.required("id").asLong(), job));
    List<String> starts = Files.readAllLines(site.file("starts"));
    assertThat(starts).doesNotHaveDuplicates();
    Set<String> started = new HashSet<>(starts);
    int acknowledged = 0;
    for (Submitter submitter : submitters.values()) {
      for (Map.Entry<String, Long> each : submitter.acknowledged().entrySet()) {
        JsonNode job = jobs.get(each.getValue());
        assertThat(job).as("acknowledged job %s, with seed %s", each, seed).isNotNull();
        assertThat(job.path("name").asText()).as("the job with its id").isEqualTo(each.getKey());
        assertThat(started.contains(each.getKey()) || job.toString().contains("lost in a takeover"))
            .as("%s ran, with its own environment, or says why not", job)
            .isTrue();
        acknowledged++;
      }
    }
    System.out.printf(
        "%d acknowledged jobs, %d starts, seed %d%n", acknowledged, starts.size(), seed);

    group.stop(backend);
    long last = JournalReader.durableSeq(new StateDirectory(group.state(backend)));
    Set<String> digests = new HashSet<>();
    for (String name : ReplicaGroup.NAMES) {
      RealBackend.eventually()
          .until(() -> JournalReader.durableSeq(new StateDirectory(group.state(name))) == last);
      digests.add(group.digest(name));
    }
    assertThat(digests).hasSize(1);
  }
}
