/**
 * What every subcommand shares: who is calling, the global options, the way to the backend, and how
 * a failure becomes one line and an exit code.
 */
package dev.daybook.cli.command;
