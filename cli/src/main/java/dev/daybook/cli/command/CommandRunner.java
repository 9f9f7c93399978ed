package dev.daybook.cli.command;

import dev.daybook.cli.print.ClosedOutputException;
import dev.daybook.cli.print.Terminal;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses a command line, runs its subcommand, and turns a failure into a line and an exit code. */
public final class CommandRunner {
  private static final int FAILURE = 1;
  private static final int BAD_USAGE = 2;

  static {
    // Picocli would otherwise spend start-up time probing for Groovy, java.sql and java.time.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
  }

  private final List<Map.Entry<String, Class<? extends Subcommand>>> subcommands;
  private final List<String> arguments;
  private final Terminal terminal;
  private final Invocation invocation;

  public CommandRunner(
      List<Map.Entry<String, Class<? extends Subcommand>>> subcommands,
      CallingProcess caller,
      Terminal terminal) {
    this.subcommands = subcommands;
    this.arguments = withHelpAsOption(caller.arguments());
    this.terminal = terminal;
    this.invocation = new Invocation(caller, terminal);
  }

  /** {@code daybook help queue stop} is {@code daybook queue stop --help}. */
  private static List<String> withHelpAsOption(List<String> typed) {
    if (typed.isEmpty() || !typed.get(0).equals("help")) {
      return typed;
    }
    List<String> words = new ArrayList<>(typed.subList(1, typed.size()));
    words.add("--help");
    return words;
  }

  /** Returns the exit code. */
  public int run() {
    int code = 0;
    try (invocation) {
      code = parseAndRun();
      terminal.flush();
      return code;
    } catch (ClosedOutputException e) {
      return code;
    } catch (ParameterException e) {
      return fail(e, explainUsage(e), BAD_USAGE);
    } catch (UsageException e) {
      return fail(e, explain(e), BAD_USAGE);
    } catch (InvalidPathException e) {
      return fail(e, e.getMessage() + "; try LC_ALL=C.UTF-8", FAILURE);
    } catch (UncheckedIOException e) {
      return fail(e, explain(Objects.requireNonNull(e.getCause())), FAILURE);
    } catch (IOException | RuntimeException e) {
      return fail(e, explain(e), FAILURE);
    } catch (OutOfMemoryError e) {
      return fail(e, "out of memory; give Java more with -Xmx in DAYBOOK_JAVA_OPTS", FAILURE);
    } catch (LinkageError | StackOverflowError e) {
      return fail(e, e + "; --debug shows where", FAILURE);
    }
  }

  private int parseAndRun() throws IOException {
    for (String word : arguments) {
      if (CallingProcess.isGarbled(word)) {
        throw new UsageException(
            "the argument "
                + FormatException.quote(word.replace(CallingProcess.NOT_UTF_8, "?"))
                + " is not UTF-8, and would not arrive as it is; convert it, or put it in a script");
      }
    }
    QuickParsedCommand everyday = everydayCommand();
    if (everyday != null && new PlainArguments(arguments).readInto(invocation, everyday)) {
      return everyday.run(invocation);
    }
    List<CommandLine> path = parse();
    CommandLine invoked = path.get(path.size() - 1);
    if (invocation.version) {
      String version = CommandRunner.class.getPackage().getImplementationVersion();
      terminal.line("daybook " + Objects.requireNonNullElse(version, "(not packaged)"));
      return 0;
    }
    // A method reference to picocli's Java 5 classes would keep them out of the class archive.
    for (CommandLine command : path) {
      if (command.isUsageHelpRequested()) {
        printHelp(invoked);
        return 0;
      }
    }
    if (path.size() == 1) {
      throw new ParameterException(invoked, "name a command");
    }
    Subcommand subcommand = invoked.getCommand();
    return subcommand.run(invocation);
  }

  /** Reads the line and runs nothing. Returns the commands that it names, from the top. */
  public List<CommandLine> parse() {
    return parser().parseArgs(arguments.toArray(new String[0])).asCommandLineList();
  }

  private @Nullable QuickParsedCommand everydayCommand() {
    String name = subcommandName();
    for (var subcommand : subcommands) {
      if (subcommand.getKey().equals(name)
          && QuickParsedCommand.class.isAssignableFrom(subcommand.getValue())) {
        try {
          return subcommand
              .getValue()
              .asSubclass(QuickParsedCommand.class)
              .getConstructor()
              .newInstance();
        } catch (ReflectiveOperationException e) {
          throw new LinkageError(name + " has no public constructor", e);
        }
      }
    }
    return null;
  }

  /** Reading a subcommand's annotations is slow, so only the one that is invoked is registered. */
  private CommandLine parser() {
    CommandLine parser = new CommandLine(invocation);
    String name = subcommandName();
    boolean known = subcommands.stream().anyMatch(subcommand -> subcommand.getKey().equals(name));
    for (var subcommand : subcommands) {
      if (!known || subcommand.getKey().equals(name)) {
        parser.addSubcommand(subcommand.getKey(), subcommand.getValue());
      }
    }
    // After an equals sign, what looks like an option can only be a value.
    return configure(parser)
        .setAllowOptionsAsOptionParameters(
            arguments.stream()
                .anyMatch(
                    word -> word.startsWith("--") && word.startsWith("=-", word.indexOf('='))));
  }

  static CommandLine configure(CommandLine parser) {
    parser
        .setExpandAtFiles(false)
        .setAllowSubcommandsAsOptionParameters(true)
        .setOverwrittenOptionsAllowed(true);
    for (CommandLine subcommand : parser.getSubcommands().values()) {
      subcommand.setStopAtPositional(subcommand.getCommand() instanceof TakesCommand);
    }
    return parser;
  }

  private String subcommandName() {
    int at = 0;
    while (at < arguments.size() && arguments.get(at).startsWith("--")) {
      if (arguments.get(at).equals("--help")) {
        return "";
      }
      at += arguments.get(at).equals("--state") ? 2 : 1;
    }
    return at < arguments.size() ? arguments.get(at) : "";
  }

  private void printHelp(CommandLine command) {
    command
        .getCommandSpec()
        .usageMessage()
        .abbreviateSynopsis(true)
        .sortOptions(false)
        .longOptionsMaxWidth(24)
        .footerHeading("%nExamples:%n");
    command.getUsageMessage(Help.Ansi.OFF).lines().forEach(terminal::line);
  }

  private static String explainUsage(ParameterException e) {
    String help = "see " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help";
    if (e instanceof UnmatchedArgumentException unmatched && !unmatched.getUnmatched().isEmpty()) {
      boolean wantsCommand = !e.getCommandLine().getSubcommands().isEmpty();
      String kind = unmatched.isUnknownOption() ? "option" : wantsCommand ? "command" : "argument";
      String word = unmatched.getUnmatched().get(0);
      Optional<String> instead =
          e.getCommandLine().getCommand() instanceof TakesCommand
              ? SlurmHabits.option(word)
              : wantsCommand ? SlurmHabits.command(word) : Optional.empty();
      return "unknown " + kind + " '" + word + "'; " + instead.orElse(help);
    }
    return e.getMessage() + "; " + help;
  }

  /** Daybook's own exceptions are worded for users. Others need some help. */
  private static String explain(Exception e) {
    if (e instanceof NoSuchFileException) {
      return e.getMessage() + ": no such file";
    }
    if (e instanceof AccessDeniedException) {
      return e.getMessage() + ": permission denied";
    }
    boolean worded = e instanceof IOException || e.getClass().getName().startsWith("dev.daybook.");
    return worded && e.getMessage() != null ? e.getMessage() : e + "; --debug shows where";
  }

  private int fail(Throwable e, String message, int code) {
    terminal.message(message);
    if (invocation.debug) {
      terminal.stackTrace(e);
    }
    return code;
  }
}
