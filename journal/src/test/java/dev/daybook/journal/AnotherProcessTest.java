package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.journal.JournalReader.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What only a second process can show: the lock, kill -9, the umask and the working directory. */
class AnotherProcessTest extends JournalFixture {
  /** Appends for ever, and prints each commit. */
  static final class EndlessWriter implements Journal.Listener {
    public static void main(String[] args) throws IOException {
      Journal journal = Journal.open(new StateDirectory(Path.of(args[0])), new EndlessWriter());
      journal.store(new byte[1]);
      System.out.println("planted=" + System.getProperty("planted"));
      while (ProcessHandle.current().parent().orElseThrow().pid() == Long.parseLong(args[1])) {
        append(journal, "record " + (journal.lastSeq() + 1));
        journal.flush();
      }
    }

    @Override
    public void committed(long seq) {
      System.out.println(seq);
    }

    @Override
    public void failed(IOException cause) {
      System.out.println(cause);
    }
  }

  private Process startWriter() throws IOException {
    List<String> command = new ArrayList<>(List.of("sh", "-c", "umask 077; exec \"$@\"", "sh"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED"));
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            EndlessWriter.class.getName(),
            dir.root().toString(),
            Long.toString(ProcessHandle.current().pid())));
    return new ProcessBuilder(command)
        .directory(scratch.toFile())
        .redirectErrorStream(true)
        .start();
  }

  @Test
  void aWriterKeepsOthersOutUntilItIsKilledAndLosesNothingAcknowledged() throws Exception {
    Files.writeString(scratch.resolve("system.properties"), "planted=yes");
    Process writer = startWriter();
    long acknowledged = 0;
    try {
      var output = writer.inputReader(UTF_8);
      assertThat(output.readLine()).isEqualTo("planted=null");
      assertThatThrownBy(this::open)
          .hasMessageContainingAll("pid " + writer.pid() + " on host ", "started 2");
      while (acknowledged < 1000) {
        acknowledged = Long.parseLong(output.readLine());
      }
    } finally {
      writer.destroyForcibly().waitFor();
    }
    assertModesIgnoredTheUmask();

    try (Journal journal = open()) {
      assertThat(journal.lastSeq()).isGreaterThanOrEqualTo(acknowledged);
      assertThat(readAll(Mode.DURABLE))
          .isEqualTo(
              IntStream.rangeClosed(1, (int) journal.lastSeq())
                  .mapToObj(i -> "record " + i)
                  .toList());
    }
  }

  private void assertModesIgnoredTheUmask() throws IOException {
    assertThat(mode(dir.root())).isEqualTo("rwxr-x--x");
    assertThat(mode(dir.blobs())).isEqualTo("rwx------");
    assertThat(mode(Blobs.file(dir, 1))).isEqualTo("rw-------");
    try (Stream<Path> paths = Files.walk(dir.journal())) {
      for (Path path : paths.toList()) {
        assertThat(mode(path))
            .as("%s", path)
            .isEqualTo(Files.isDirectory(path) ? "rwxr-x---" : "rw-r-----");
      }
    }
  }

  @Test
  void aSecondWriterInThisProcessIsRefusedAndTheLockStillHolds() throws Exception {
    try (Journal journal = open()) {
      StateDirectory alias =
          new StateDirectory(Files.createSymbolicLink(scratch.resolve("alias"), dir.root()));
      assertThatThrownBy(() -> Journal.open(alias, this))
          .isInstanceOf(JournalException.class)
          .hasMessageContaining("pid " + ProcessHandle.current().pid());

      Process rival = startWriter();
      try {
        assertThat(rival.inputReader(UTF_8).readLine()).contains("is in use by");
      } finally {
        rival.destroyForcibly().waitFor();
      }
      commit(journal, "still mine");
    }
  }
}
