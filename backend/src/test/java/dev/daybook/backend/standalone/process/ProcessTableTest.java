package dev.daybook.backend.standalone.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProcessTableTest {
  private final ProcessTable table = new ProcessTable();

  ProcessTableTest() throws IOException {}

  @Test
  void aProcessIsFoundInASessionThatItBeganAfterItWasFirstSeen() throws Exception {
    Process shell = shell("read _; exec setsid sh -c 'echo; read _'");
    try {
      assertThat(members(shell, System.nanoTime())).isEmpty();
      proceed(shell);

      assertThat(members(shell, System.nanoTime())).containsExactly(shell.pid());
    } finally {
      shell.destroyForcibly();
    }
  }

  @Test
  void aSharedScanDoesNotMissTheChildOfAMemberThatHasSinceEnded() throws Exception {
    Process shell = shell("read _; exec setsid sh -c 'echo; read _; sleep 60 & echo $!; read _'");
    proceed(shell);
    long dueNanos = System.nanoTime();
    assertThat(members(shell, dueNanos)).containsExactly(shell.pid());
    long child = Long.parseLong(proceed(shell));
    try {
      shell.destroyForcibly().waitFor();

      assertThat(members(shell, dueNanos)).containsExactly(child);
    } finally {
      ProcessHandle.of(child).ifPresent(ProcessHandle::destroyForcibly);
    }
  }

  private static Process shell(String script) throws IOException {
    return new ProcessBuilder("sh", "-c", script).start();
  }

  /** Lets the script past a {@code read}, and returns the line that it then prints. */
  private static String proceed(Process shell) throws IOException {
    shell.outputWriter().append('\n').flush();
    return shell.inputReader().readLine();
  }

  private List<Long> members(Process leader, long sinceNanos) throws IOException {
    return table.session(leader.pid(), sinceNanos).stream().map(ProcessTable.Entry::pid).toList();
  }
}
