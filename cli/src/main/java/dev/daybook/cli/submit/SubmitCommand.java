package dev.daybook.cli.submit;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.PlainArguments;
import dev.daybook.cli.command.QuickParsedCommand;
import dev.daybook.cli.command.TakesCommand;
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
    BatchCommand.pointOut(job.command, invocation);
    var submitter = new Submitter(job, invocation);
    if (job.dryRun) {
      submitter.print();
    } else {
      submitter.submit(new IdPrinter(invocation.terminal(), json.isSet()));
    }
    return 0;
  }
}
