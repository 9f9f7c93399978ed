package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tailer is a process of its own, since Chronicle shares mapped files within one. */
class StockTailerTest implements Journal.Listener {
  private final BlockingQueue<Long> durable = new LinkedBlockingQueue<>();

  @Test
  void itFollowsALiveJournalThroughSegmentsAndARestart(@TempDir Path root) throws Exception {
    StateDirectory dir = new StateDirectory(root);
    Process monitor = startTailer(dir);
    try (Writer requests = monitor.outputWriter(UTF_8);
        BufferedReader answers = monitor.inputReader(UTF_8)) {
      Callable<String> news =
          () -> {
            requests.append('\n').flush();
            return answers
                .lines()
                .filter(line -> line.startsWith("records "))
                .findFirst()
                .orElseThrow();
          };
      try (Journal journal = Journal.open(dir, this, () -> {})) {
        commit(journal, "a");
        assertThat(news.call()).isEqualTo("records [1:a]");

        journal.append(UTF_8.encode("b"));
        assertThat(news.call()).as("before the sync").isEqualTo("records []");
        commit(journal, "c");
        assertThat(news.call()).isEqualTo("records [2:b, 3:c]");

        // Chronicle maps a file in pieces, and the tailer's first piece ends within these.
        String large = "x".repeat(1 << 20);
        for (int seq = 4; seq < 84; seq++) {
          commit(journal, large);
          assertThat(news.call()).isEqualTo("records [" + seq + ":" + large + "]");
        }

        commit(journal, "d");
        journal.prepareRoll();
        journal.roll();
        commit(journal, "e");
        assertThat(news.call()).isEqualTo("records [84:d, 85:e]");
      }
      try (Journal journal = Journal.open(dir, this, () -> {})) {
        commit(journal, "f");
        assertThat(news.call()).isEqualTo("records [86:f]");
      }
    } finally {
      monitor.destroyForcibly().waitFor();
    }
  }

  private static Process startTailer(StateDirectory dir) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            StockTailer.class.getName(),
            dir.journal().toString()));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private void commit(Journal journal, String payload) throws InterruptedException {
    long seq = journal.append(UTF_8.encode(payload));
    journal.flush();
    while (durable.take() < seq) {}
  }

  @Override
  public void committed(long seq) {
    durable.add(seq);
  }

  @Override
  public void failed(IOException cause) {
    throw new UncheckedIOException(cause);
  }
}
