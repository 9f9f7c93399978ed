/**
 * Writes the man pages and the shell completion from the commands' own annotations. The build runs
 * it, and leaves it out of the jar.
 */
package dev.daybook.cli.manual;
