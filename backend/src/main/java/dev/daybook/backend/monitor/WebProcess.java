package dev.daybook.backend.monitor;

import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.web.WebAnswers;
import dev.daybook.replay.web.WebView;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The web view of a backend, in a process of its own. It holds a second copy of every job, which
 * must never take the scheduler's heap or lengthen its pauses. The process starts at the first
 * question, and ends with the backend or when nobody has asked for a while.
 */
public final class WebProcess implements WebAnswers {
  private static final Duration LONGEST_IDLE = Duration.ofMinutes(10);

  private final StateDirectory dir;
  private volatile @Nullable Process process;

  public WebProcess(StateDirectory dir) {
    this.dir = dir;
  }

  @Override
  public byte[] history(String edition, long version) throws IOException {
    return ask(false, edition, version);
  }

  @Override
  public byte[] job(JobId id) throws IOException {
    return ask(true, id.decimal(), 0);
  }

  private byte[] ask(boolean isOfJob, String word, long number) throws IOException {
    Process asked = process;
    if (asked == null || !asked.isAlive()) {
      asked = start();
      process = asked;
    }
    var out = new DataOutputStream(asked.getOutputStream());
    var in = new DataInputStream(asked.getInputStream());
    try {
      out.writeBoolean(isOfJob);
      out.writeUTF(word);
      out.writeLong(number);
      out.flush();
      byte[] answer = new byte[in.readInt()];
      in.readFully(answer);
      return answer;
    } catch (IOException e) {
      asked.destroyForcibly();
      throw new IOException("the web view's process has ended; the backend's log says why", e);
    }
  }

  private Process start() throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "-Dsun.misc.unsafe.memory.access=allow",
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "-cp",
            System.getProperty("java.class.path"),
            WebProcess.class.getName(),
            dir.root().toAbsolutePath().toString())
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  @Override
  public void close() {
    Process running = process;
    if (running != null) {
      running.destroyForcibly();
    }
  }

  /** The other process. Its argument is the state directory. */
  public static void main(String[] args) {
    var out = new DataOutputStream(System.out);
    System.setOut(System.err);
    try {
      answer(new StateDirectory(Path.of(args[0])), new DataInputStream(System.in), out);
    } catch (EOFException backendHasGone) {
      System.exit(0);
    } catch (IOException e) {
      LoggerFactory.getLogger(WebProcess.class)
          .warn("the web view cannot go on: {}", e.getMessage());
      System.exit(1);
    }
  }

  private static void answer(StateDirectory dir, DataInputStream in, DataOutputStream out)
      throws IOException {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(1, new DefaultThreadFactory("idle", true));
    timer.setRemoveOnCancelPolicy(true);
    History history = new JournalHistory(dir, warning -> {}, (seq, total) -> {});
    String name = String.valueOf(dir.root().getFileName());
    try (WebView view =
        new WebView(
            history, name, List.of(), Timestamp.EPOCH, Timestamp.NEVER, LocalZone.rules())) {
      while (true) {
        Future<?> idle =
            timer.schedule(() -> System.exit(0), LONGEST_IDLE.toSeconds(), TimeUnit.SECONDS);
        boolean isOfJob = in.readBoolean();
        idle.cancel(false);
        String word = in.readUTF();
        long number = in.readLong();
        byte[] answer = isOfJob ? view.job(JobId.parse(word)) : view.history(word, number);
        out.writeInt(answer.length);
        out.write(answer);
        out.flush();
      }
    }
  }
}
