package dev.daybook.backend.attached.scripts;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.PreemptMode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Jobs as the scheduler hands them over, on hosts n0, n1 and so on. */
public final class SampleJobs {
  static final Timestamp ACT_AT = Timestamp.ofSeconds(7);

  private SampleJobs() {}

  static Job running(long id, int nodes) {
    Cluster cluster = new Cluster(Cluster.nodesOf(nodes, 1));
    Job model = cluster.job(cluster.submit(Spec.nodes(nodes)));
    Job job = JobMachine.create(new JobId(id), model.submitted(), model.submit());
    return after(
        job, model.eventlog().stream().skip(1).map(Job.Logged::event).toArray(JobEvent[]::new));
  }

  static Job expiring(Job job, double seconds) {
    return after(job, new JobEvent.ResourceUpdate(Timestamp.ofSeconds(seconds)));
  }

  static Job askedToSuspend(Job job) {
    return after(job, new JobEvent.Preempt(PreemptMode.SUSPEND, null, ACT_AT, 0));
  }

  static Job suspended(Job job) {
    return after(askedToSuspend(job), new JobEvent.Suspend(false));
  }

  static Job resumed(Job job) {
    return after(suspended(job), JobEvent.Plain.RESUME);
  }

  static Job after(Job job, JobEvent... events) {
    Job next = job;
    for (JobEvent event : events) {
      next = JobMachine.apply(next, job.submitted(), event);
    }
    return next;
  }

  static DispatchConfig prolog(String keys, String... command) {
    ArrayNode words = Json.array();
    Arrays.stream(command).forEach(words::add);
    return Cluster.config("[job-manager.prolog]\ncommand = " + words + "\n" + keys).dispatch();
  }

  /** The state letter of a process, or "gone" if it has ended. */
  public static String state(long pid) {
    try {
      String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
      String state = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 2)[0];
      return state.equals("Z") ? "gone" : state;
    } catch (IOException e) {
      return "gone";
    }
  }

  static ConditionFactory soon() {
    return Awaitility.await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(30));
  }
}
