/** The commands that read the journal's files, and so need no backend. */
package dev.daybook.cli.history;
