package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.SpooledJob.ID;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.scripts.SampleJobs;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;

/** An executor on a scratch spool with one job, and what it has reported since it was started. */
final class Host implements LocalProcesses.Listener, AutoCloseable {
  /** Shell text that waits until the test calls {@link #release}. */
  static final String UNTIL_RELEASED = "until [ -e released ]; do sleep 0.01; done";

  final Path work;
  final Spool spool;
  final List<String> reports = new CopyOnWriteArrayList<>();
  LocalProcesses executor;
  volatile long outputQuota;
  volatile JobEvent.Measured usage;
  ProcessUser identity = ProcessUser.THIS;

  Host(Path scratch) throws IOException {
    work = Files.createDirectories(scratch.toRealPath().resolve("work"));
    spool = new Spool(work.resolveSibling("the job's $spool"), ID);
    open(Duration.ofMinutes(1));
  }

  private void open(Duration grace) throws IOException {
    reports.clear();
    executor =
        new LocalProcesses(
            spool.root(), "local:///socket", this, () -> outputQuota, grace, identity);
  }

  void restart() throws IOException {
    restartWithGrace(Duration.ofMinutes(1));
  }

  void restartWithGrace(Duration grace) throws IOException {
    executor.close();
    open(grace);
  }

  void start(SpooledJob job) {
    executor.start(ID, false, () -> job.launch(work.toString()));
  }

  List<String> run(SpooledJob job) {
    start(job);
    return awaitEnd();
  }

  List<String> awaitEnd() {
    await(() -> reports.stream().anyMatch(report -> report.startsWith("ended")));
    return reports;
  }

  /** Waits for the job to write a line to a file in its directory. */
  String awaitLine(String name) throws IOException {
    await(() -> Files.exists(work.resolve(name)) && read(name).endsWith("\n"));
    return read(name).strip();
  }

  long awaitPid(String name) throws IOException {
    return Long.parseLong(awaitLine(name));
  }

  void release() throws IOException {
    Files.writeString(work.resolve("released"), "");
  }

  String read(String name) throws IOException {
    return Files.readString(work.resolve(name));
  }

  long supervisor() throws IOException {
    return spool.supervisor().orElseThrow().pid();
  }

  List<ObjectNode> output(int maxBytes) throws IOException {
    JobOutput output = JobOutput.open(spool.root(), ID);
    List<ObjectNode> entries = new ArrayList<>();
    boolean done;
    do {
      done = Files.exists(spool.done());
    } while (entries.addAll(output.read(maxBytes)) || !done);
    return entries;
  }

  String stdout() throws IOException {
    return text(output(1 << 20));
  }

  static String text(List<ObjectNode> entries) {
    return entries.stream()
        .map(entry -> entry.path("context"))
        .filter(context -> context.path("stream").asText().equals("stdout"))
        .map(context -> context.path("data").asText())
        .collect(Collectors.joining());
  }

  static boolean isAlive(long pid) {
    return !SampleJobs.state(pid).equals("gone");
  }

  static boolean isStopped(long pid) {
    return SampleJobs.state(pid).equals("T");
  }

  /** Claims the job for a process, as a supervisor does. */
  void claimFor(long pid, long startTicks, String boot) throws IOException {
    Files.createSymbolicLink(spool.claim(), Path.of(pid + " " + startTicks + " " + boot));
  }

  static long startTicksOf(long pid) throws IOException {
    String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
    return Long.parseLong(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)[19]);
  }

  @Override
  public void used(JobId id, JobEvent.Measured measured) {
    usage = measured;
  }

  static void await(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .until(condition);
  }

  @Override
  public void started(JobId id) {
    reports.add("started");
  }

  @Override
  public void exception(JobId id, String type, int severity, String note) {
    reports.add(type + ": " + note);
  }

  @Override
  public void ended(JobId id, OptionalInt status, Timestamp wallTime) {
    reports.add(status.isPresent() ? "ended " + status.getAsInt() / 256 : "ended");
  }

  /** Leaves no process behind, even after a failed test. */
  @Override
  public void close() throws IOException {
    restartWithGrace(Duration.ZERO);
    executor.terminate(ID);
    awaitEnd();
    executor.close();
    spool.tidy();
    assertThat(Spool.logOf(spool.root())).as("what the sanitizers found").isEmptyFile();
  }
}
