package dev.daybook.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.StateDirectory;
import dev.daybook.testing.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.ratis.util.FileUtils;
import org.awaitility.core.ConditionFactory;

/** Three members in this process, on loopback ports. */
final class TestGroup implements AutoCloseable {
  /** Keys take seconds to make, so the groups of a test run share them. */
  private static final Map<String, Path> KEYS = new HashMap<>();

  private final Path root;
  private final Map<String, MemberDirectory> directories = new HashMap<>();
  private final Map<String, Member> running = new HashMap<>();

  TestGroup(Path root) throws IOException {
    this.root = root;
    List<MemberAddress> addresses = List.of(address("a"), address("b"), address("c"));
    for (MemberAddress self : addresses) {
      directories.put(self.name(), new MemberDirectory(self, addresses, keys("ours", self.name())));
    }
  }

  static synchronized MemberKeys keys(String group, String name) throws IOException {
    if (!KEYS.containsKey(group)) {
      Path parent = Files.createTempDirectory(Path.of("target"), "keys");
      MemberDirectory.createAll(parent, List.of(address("a"), address("b"), address("c")));
      KEYS.put(group, parent);
    }
    return MemberKeys.read(KEYS.get(group).resolve(name));
  }

  static MemberAddress address(String name) throws IOException {
    return new MemberAddress(name, "127.0.0.1", FreePorts.next());
  }

  static ConditionFactory eventually() {
    return await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofSeconds(60));
  }

  MemberDirectory directory(String name) {
    return directories.get(name);
  }

  StateDirectory state(String name) {
    return new StateDirectory(root.resolve(name));
  }

  /** Gives a member another address, in its own list alone. */
  void move(String name) throws IOException {
    MemberDirectory old = directory(name);
    MemberAddress self = address(name);
    directories.put(
        name,
        new MemberDirectory(
            self,
            old.members().stream().map(each -> each.name().equals(name) ? self : each).toList(),
            old.keys()));
  }

  void replicate(String... names) throws IOException {
    for (String name : names) {
      running.put(name, Member.startReplica(directory(name), state(name)));
    }
  }

  Member member(String name) {
    return running.get(name);
  }

  Member candidate(String name) throws IOException {
    stop(name);
    running.put(name, Member.startCandidate(directory(name), state(name)));
    return member(name);
  }

  Backend serve(String name) throws IOException {
    return new Backend(candidate(name));
  }

  /** The backend is on a. */
  Backend startAll() throws IOException {
    replicate("b", "c");
    Backend backend = serve("a");
    backend.commit("first");
    awaitRecords("b", 1);
    awaitRecords("c", 1);
    return backend;
  }

  void stop(String... names) throws IOException {
    for (String name : names) {
      if (running.containsKey(name)) {
        running.remove(name).close();
      }
    }
  }

  void wipe(String name) throws IOException {
    stop(name);
    FileUtils.deleteFully(state(name).root());
  }

  void awaitRecords(String name, long seq) {
    eventually().ignoreExceptions().until(() -> JournalReader.durableSeq(state(name)) >= seq);
  }

  /** Each record that a member keeps, with all that a cursor depends on. */
  List<String> records(String name) throws IOException {
    List<String> records = new ArrayList<>();
    try (JournalReader reader =
        JournalReader.open(
            state(name), JournalReader.firstSeq(state(name)) - 1, JournalReader.Mode.DURABLE)) {
      for (JournalRecord record; (record = reader.next()) != null; ) {
        records.add(
            "%d %d %x %s"
                .formatted(
                    record.seq(),
                    record.epoch(),
                    reader.historyId(),
                    UTF_8.decode(record.payload())));
      }
    }
    return records;
  }

  @Override
  public void close() throws IOException {
    stop(running.keySet().toArray(String[]::new));
  }

  /** Drives a tenure as the engine does. */
  static final class Backend implements Tenure.Listener {
    final Tenure tenure;
    private volatile long committed;
    private long ticket;

    Backend(Member member) throws IOException {
      tenure = member.takeOver("test", notes -> {}, this);
    }

    /** Returns whether what has been written so far may be acknowledged yet. */
    Callable<Boolean> flush() {
      long seq = tenure.lastSeq();
      long mine = ++ticket;
      tenure.flush(mine);
      return () -> committed >= seq && tenure.confirmed() >= mine;
    }

    long commit(String record) {
      long seq = tenure.append(UTF_8.encode(record));
      eventually().until(flush());
      return seq;
    }

    @Override
    public void committed(long seq) {
      committed = seq;
    }

    @Override
    public void confirmed() {}

    @Override
    public void outage(Optional<String> cause) {}
  }
}
