package dev.daybook.cli.submit;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.PlainArguments;
import dev.daybook.cli.command.QuickParsedCommand;
import dev.daybook.cli.command.TakesCommand;
import dev.daybook.cli.print.ClosedOutputException;
import dev.daybook.cli.print.Terminal;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook submit}. */
@Command(
    description = "Submit a job and print its id, once it is safely on disk.",
    footer = {
      "  daybook submit -N 2 -n 8 -t 30m --output 'solve-{{id}}.out' ./solve",
      "  daybook submit --dependency afterok:last --cc 1-100 ./plot frame{cc}"
    })
public final class SubmitCommand implements TakesCommand, QuickParsedCommand {
  @Mixin JobOptions job = new JobOptions();
  @Mixin JsonOption json = new JsonOption();

  private boolean unread;

  @Override
  public boolean take(String option, PlainArguments arguments) {
    return json.take(option) || job.take(option, arguments);
  }

  @Override
  public void takeOperands(List<String> operands) {
    job.command.addAll(operands);
  }

  @Override
  public int run(Invocation invocation) {
    var submitter = new Submitter(job, invocation);
    if (job.dryRun) {
      submitter.print();
    } else {
      submitter.submit(id -> print(id, invocation.terminal()));
    }
    return 0;
  }

  private void print(JobId id, Terminal terminal) {
    if (unread) {
      return;
    }
    try {
      if (json.isSet()) {
        terminal.json(Json.object().put("id", id.value()).put("jobid", id.toString()));
      } else {
        terminal.line(terminal.id(id));
      }
      terminal.flush();
    } catch (ClosedOutputException e) {
      // Reading only the first ids must not leave half an array unsubmitted.
      unread = true;
    }
  }
}
