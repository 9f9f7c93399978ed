package dev.daybook.scheduler.fake;

import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.Log;
import dev.daybook.scheduler.port.Ports;
import dev.daybook.scheduler.port.PrioritySource;
import dev.daybook.scheduler.port.RunHookPort;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.scheduler.port.UserDirectory;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A site's plugins, which note what they are asked and leave the answers to the test. */
public final class FakePlugins implements ScriptRunner, PrioritySource, RunHookPort {
  public record HookCall(JobId id, long number) {
    public Report accept() {
      return new Report.HookAnswer(id, number, null);
    }

    public Report refuse(String reason) {
      return new Report.HookAnswer(id, number, reason);
    }
  }

  public record ScriptRun(JobId id, SiteScript script) {
    public Report exit(int code) {
      return new Report.ScriptEnded(id, script, code << 8, "");
    }
  }

  public record HousekeepingRun(JobId id, IdSet ranks) {
    public Report finish(IdSet some) {
      return new Report.Housekept(id, some, "");
    }
  }

  public final Deque<HousekeepingRun> housekeeping = new ArrayDeque<>();
  public final List<HousekeepingRun> signalled = new ArrayList<>();
  public final Deque<JobId> priorityRequests = new ArrayDeque<>();
  public final Deque<HookCall> hookCalls = new ArrayDeque<>();
  public final Deque<ScriptRun> scripts = new ArrayDeque<>();
  public final List<ScriptRun> killed = new ArrayList<>();

  public Ports with(Clock clock, Log log, JobExecutor executor) {
    return new Ports(
        clock, log, executor, this, this, this, UserDirectory.NUMERIC, 0, Long.MAX_VALUE);
  }

  /** The plugins die with the backend. */
  public void crash() {
    priorityRequests.clear();
    hookCalls.clear();
    scripts.clear();
    housekeeping.clear();
  }

  @Override
  public void requestPriority(Job job) {
    priorityRequests.add(job.id());
  }

  @Override
  public void askHook(Job job, long call) {
    hookCalls.add(new HookCall(job.id(), call));
  }

  @Override
  public void runScript(Job job, SiteScript script) {
    scripts.add(new ScriptRun(job.id(), script));
  }

  @Override
  public void killScript(Job job, SiteScript script) {
    killed.add(new ScriptRun(job.id(), script));
  }

  @Override
  public void runHousekeeping(Job job, IdSet ranks) {
    housekeeping.add(new HousekeepingRun(job.id(), ranks));
  }

  @Override
  public void signalHousekeeping(Job job, IdSet ranks, int signal) {
    signalled.add(new HousekeepingRun(job.id(), ranks));
  }
}
