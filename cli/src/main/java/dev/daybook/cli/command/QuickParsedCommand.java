package dev.daybook.cli.command;

import java.util.List;

/** A subcommand that is run so often that {@link PlainArguments} reads its usual command lines. */
public interface QuickParsedCommand extends Subcommand {
  /**
   * Sets an option's field as its annotation would. Returns false for an option that it does not
   * know, which leaves the line to picocli.
   */
  boolean take(String option, PlainArguments arguments);

  void takeOperands(List<String> operands);
}
