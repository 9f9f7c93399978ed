package dev.daybook.cli.manual;

import dev.daybook.cli.Main;
import dev.daybook.cli.command.Invocation;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Fills a {@code share} directory. The arguments are that directory and Daybook's version. */
public final class Manual {
  private Manual() {}

  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    Path share = Path.of(args[0]);
    CommandLine daybook = wholeCommand();

    Path completions = Files.createDirectories(share.resolve("bash-completion/completions"));
    Files.writeString(completions.resolve("daybook"), AutoComplete.bash("daybook", daybook));

    Path pages = Files.createDirectories(share.resolve("man/man1"));
    // An earlier build may have had a command that is gone.
    try (Stream<Path> old = Files.list(pages)) {
      for (Path page : old.toList()) {
        Files.delete(page);
      }
    }
    writePages(daybook, pages, args[1]);
  }

  static CommandLine wholeCommand() throws ReflectiveOperationException {
    Field subcommands = Main.class.getDeclaredField("SUBCOMMANDS");
    subcommands.setAccessible(true);
    CommandLine daybook = new CommandLine(Invocation.class);
    for (Object each : (List<?>) subcommands.get(null)) {
      var subcommand = (Map.Entry<?, ?>) each;
      daybook.addSubcommand((String) subcommand.getKey(), subcommand.getValue());
    }
    return daybook;
  }

  private static void writePages(CommandLine command, Path pages, String version)
      throws IOException {
    ManPage page = new ManPage(command.getCommandSpec());
    Files.writeString(pages.resolve(page.name() + ".1"), page.roff(version));
    for (CommandLine subcommand : command.getSubcommands().values()) {
      writePages(subcommand, pages, version);
    }
  }
}
