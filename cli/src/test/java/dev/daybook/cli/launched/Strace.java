package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Watches, or tampers with, the writes and syncs of a test's own backend. */
record Strace(Launched tracer, Path output) {
  static void assumeAvailable(RealBackend backend) throws IOException, InterruptedException {
    assumeTrue(ThisUser.ID == 0, "attaching strace needs root");
    Launched trial = backend.launch("strace", "--trace=none", "true");
    assumeTrue(trial.exitCode() == 0, "strace cannot run here: " + trial.err());
  }

  /**
   * Returns once every thread is traced.
   *
   * @param syncFault what strace does to each {@code fdatasync} and {@code msync}, such as {@code
   *     error=EIO}
   */
  static Strace attach(RealBackend backend, String syncFault) throws IOException {
    Path output = backend.file("trace");
    Launched tracer =
        backend.launch(
            "strace",
            "--attach=" + backend.process().pid(),
            "--follow-forks",
            "--output=" + output,
            "--trace=fdatasync,msync,pwrite64,write,writev,sendto,sendmsg",
            "--inject=fdatasync,msync:" + syncFault,
            "--successful-only",
            "--decode-fds=path",
            "--string-limit=256");
    eventually().until(() -> tracer.err().contains("attached") || !tracer.process().isAlive());
    assertThat(tracer.err()).contains("attached");
    return new Strace(tracer, output);
  }

  /** The successful calls so far, in the order in which they returned. */
  List<String> calls() throws IOException {
    return Files.readAllLines(output);
  }
}
