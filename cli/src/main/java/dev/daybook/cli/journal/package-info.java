/** The commands that look after a state directory's files. */
package dev.daybook.cli.journal;
