package dev.daybook.cli;

import static java.util.Map.entry;

import dev.daybook.cli.cluster.ConvertBanksCommand;
import dev.daybook.cli.cluster.QueueCommand;
import dev.daybook.cli.cluster.ReservationCommand;
import dev.daybook.cli.cluster.ResourceCommand;
import dev.daybook.cli.cluster.SharesCommand;
import dev.daybook.cli.cluster.StatusCommand;
import dev.daybook.cli.command.CallingProcess;
import dev.daybook.cli.command.CommandRunner;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.history.ReplayCommand;
import dev.daybook.cli.history.TailCommand;
import dev.daybook.cli.history.UsageCommand;
import dev.daybook.cli.history.WebCommand;
import dev.daybook.cli.history.WhyCommand;
import dev.daybook.cli.job.CancelCommand;
import dev.daybook.cli.job.EventlogCommand;
import dev.daybook.cli.job.JobsCommand;
import dev.daybook.cli.job.LogsCommand;
import dev.daybook.cli.job.PriorityCommand;
import dev.daybook.cli.job.PurgeCommand;
import dev.daybook.cli.job.ResumeCommand;
import dev.daybook.cli.job.SuspendCommand;
import dev.daybook.cli.job.UpdateCommand;
import dev.daybook.cli.job.UrgencyCommand;
import dev.daybook.cli.job.WaitCommand;
import dev.daybook.cli.journal.JournalCommand;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.serve.ReloadCommand;
import dev.daybook.cli.serve.ReplicaCommand;
import dev.daybook.cli.serve.ServeCommand;
import dev.daybook.cli.submit.BatchCommand;
import dev.daybook.cli.submit.ResubmitCommand;
import dev.daybook.cli.submit.RunCommand;
import dev.daybook.cli.submit.SubmitCommand;
import dev.daybook.protocol.Client;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The {@code daybook} command. */
public final class Main {
  /** In the order that {@code --help} lists them. */
  private static final List<Map.Entry<String, Class<? extends Subcommand>>> SUBCOMMANDS =
      List.of(
          entry("serve", ServeCommand.class),
          entry("reload", ReloadCommand.class),
          entry("status", StatusCommand.class),
          entry("submit", SubmitCommand.class),
          entry("run", RunCommand.class),
          entry("batch", BatchCommand.class),
          entry("resubmit", ResubmitCommand.class),
          entry("jobs", JobsCommand.class),
          entry("logs", LogsCommand.class),
          entry("eventlog", EventlogCommand.class),
          entry("wait", WaitCommand.class),
          entry("why", WhyCommand.class),
          entry("cancel", CancelCommand.class),
          entry("urgency", UrgencyCommand.class),
          entry("update", UpdateCommand.class),
          entry("suspend", SuspendCommand.class),
          entry("resume", ResumeCommand.class),
          entry("priority", PriorityCommand.class),
          entry("shares", SharesCommand.class),
          entry("usage", UsageCommand.class),
          entry("convert-banks", ConvertBanksCommand.class),
          entry("purge", PurgeCommand.class),
          entry("queue", QueueCommand.class),
          entry("resource", ResourceCommand.class),
          entry("reservation", ReservationCommand.class),
          entry("tail", TailCommand.class),
          entry("web", WebCommand.class),
          entry("journal", JournalCommand.class),
          entry("replica", ReplicaCommand.class),
          entry("replay", ReplayCommand.class));

  private Main() {}

  public static void main(String[] args) throws IOException {
    Client.prepare();
    CallingProcess caller = CallingProcess.ofThisProcess(args.length);
    Terminal terminal = Terminal.ofThisProcess(caller.environment());
    String role = System.getProperty(Rehearsal.PROPERTY);
    if (role != null) {
      new Rehearsal(caller, Main::run).perform(role);
      System.exit(0);
    }
    System.exit(run(caller, terminal));
  }

  /** Runs one command line and returns its exit code. */
  static int run(CallingProcess caller, Terminal terminal) {
    return dispatcher(caller, terminal).run();
  }

  static CommandRunner dispatcher(CallingProcess caller, Terminal terminal) {
    return new CommandRunner(SUBCOMMANDS, caller, terminal);
  }
}
