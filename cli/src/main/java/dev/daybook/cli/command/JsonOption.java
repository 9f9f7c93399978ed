package dev.daybook.cli.command;

import picocli.CommandLine.Option;

/** The {@code --json} option, as a picocli mixin. */
public final class JsonOption {
  @Option(names = "--json", description = "Print one JSON object a line.")
  boolean json;

  /** See {@link QuickParsedCommand#take}. */
  public boolean take(String option) {
    boolean mine = option.equals("--json");
    json |= mine;
    return mine;
  }

  public boolean isSet() {
    return json;
  }
}
