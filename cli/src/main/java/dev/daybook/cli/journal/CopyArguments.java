package dev.daybook.cli.journal;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.journal.StateDirectory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** {@code [SOURCE] DEST}, as a picocli mixin. Picocli puts a lone word first, though it is DEST. */
final class CopyArguments {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "SOURCE",
      description = "The state directory to copy. Default: that of --state.")
  @Nullable String first;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "DEST",
      hideParamSyntax = true,
      description = "A new or empty directory.")
  @Nullable String second;

  StateDirectory source(Invocation invocation) {
    return invocation.stateDirectory(second == null ? null : first);
  }

  Path destination(Invocation invocation) {
    if (first == null) {
      throw new UsageException("name DEST, a new or empty directory for the copy");
    }
    return invocation.caller().path(second == null ? first : second);
  }
}
