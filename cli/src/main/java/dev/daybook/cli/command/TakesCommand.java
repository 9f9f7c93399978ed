package dev.daybook.cli.command;

/** A subcommand whose arguments are another command: options after the first belong to that. */
public interface TakesCommand extends Subcommand {}
