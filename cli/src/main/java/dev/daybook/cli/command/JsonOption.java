package dev.daybook.cli.command;

import picocli.CommandLine.Option;

/** The {@code --json} option, as a picocli mixin. */
public final class JsonOption {
  @Option(names = "--json", description = "Print one JSON object a line.")
  boolean json;

  public boolean isSet() {
    return json;
  }
}
