package dev.daybook.backend.attached.scripts;

import static dev.daybook.backend.attached.scripts.SampleJobs.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The script that looks at a job's processes, with this JVM as the broker and sh as the shell. */
class TaskLookTest {
  private static final JobId JOB = new JobId(987_654_321);

  @TempDir Path dir;
  private final List<Process> shells = new ArrayList<>();

  @AfterEach
  void killShells() {
    for (Process shell : shells) {
      shell.descendants().forEach(ProcessHandle::destroyForcibly);
      shell.destroyForcibly();
    }
  }

  @Test
  void aTaskIsPendingUntilItHasStoppedAndThenUntilItRuns() throws IOException {
    assertThat(look(SuspensionSignal.STOP)).isEqualTo("idle");
    shell(JOB, "setsid sleep 60 & echo $! >task; wait");
    long task = pid("task");
    assertThat(look(SuspensionSignal.STOP)).isEqualTo("pending " + task);

    stop(task);

    assertThat(look(SuspensionSignal.STOP)).isEqualTo("obeyed");
    assertThat(look(SuspensionSignal.CONT)).isEqualTo("pending " + task);
    assertThat(look(SuspensionSignal.CONT)).isEqualTo("obeyed");
  }

  @Test
  void processesOutsideTheTasksGroupAreStoppedResumedAndKilledToo() throws IOException {
    shell(
        JOB, "setsid sh -c 'setsid env -i sleep 60 & echo $! >child; wait' & echo $! >task; wait");
    long child = pid("child");
    stop(pid("task"));

    assertThat(look(SuspensionSignal.STOP)).isEqualTo("pending " + child);
    soon().until(() -> look(SuspensionSignal.STOP).equals("obeyed"));
    assertThat(SampleJobs.state(child)).isEqualTo("T");
    look(SuspensionSignal.CONT);
    assertThat(SampleJobs.state(child)).isNotEqualTo("T");
    look(SuspensionSignal.KILL);
    soon().until(() -> SampleJobs.state(child).equals("gone"));
  }

  @Test
  void aTaskCannotPassForStoppedByItsName() throws IOException {
    shell(JOB, "cp /bin/sleep ') T\nState:\tT'; setsid ./*State* 60 & echo $! >task; wait");
    long task = pid("task");
    soon().until(() -> Files.readString(Path.of("/proc/" + task + "/comm")).contains("State"));

    assertThat(look(SuspensionSignal.STOP)).isEqualTo("pending " + task);
  }

  @Test
  void anotherJobCannotPassForThisOneByItsArguments() throws IOException {
    Files.writeString(dir.resolve(JOB.decimal()), "sleep 60 & echo $! >decoy; wait");
    shell(new JobId(5), "FLUX_JOB_ID=" + JOB.f58Plain() + " sh " + JOB.decimal() + "; :");
    pid("decoy");

    assertThat(look(SuspensionSignal.STOP)).isEqualTo("idle");
  }

  @Test
  void theShellOfAnotherUsersJobIsFoundUnderTheImp() throws IOException {
    Files.writeString(dir.resolve("exec"), "sh \"$2\"; :");
    Files.writeString(dir.resolve(JOB.decimal()), "setsid sleep 60 & echo $! >task; wait");
    start("sh", "exec", "flux-shell", JOB.decimal());
    long task = pid("task");
    assertThat(look(SuspensionSignal.STOP)).isEqualTo("pending " + task);

    stop(task);

    assertThat(look(SuspensionSignal.STOP)).isEqualTo("obeyed");
  }

  private void shell(JobId job, String script) throws IOException {
    Files.writeString(dir.resolve(job.decimal()), script);
    start("sh", job.decimal());
  }

  private void start(String... command) throws IOException {
    shells.add(new ProcessBuilder(command).directory(dir.toFile()).start());
  }

  private long pid(String file) {
    return soon()
        .ignoreExceptions()
        .until(() -> Long.parseLong(Files.readString(dir.resolve(file)).strip()), pid -> pid > 0);
  }

  private static void stop(long pid) throws IOException {
    new ProcessBuilder("sh", "-c", "kill -STOP " + pid).start();
    soon().until(() -> SampleJobs.state(pid).equals("T"));
  }

  private static String look(SuspensionSignal signal) throws IOException {
    ProcessBuilder look =
        new ProcessBuilder(RemoteCommand.tasks(signal, JOB, Optional.empty()).arguments());
    return look.redirectErrorStream(true)
        .start()
        .inputReader()
        .lines()
        .collect(Collectors.joining("\n"));
  }
}
