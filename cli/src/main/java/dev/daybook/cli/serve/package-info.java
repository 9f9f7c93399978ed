/** The command that runs the backend. */
package dev.daybook.cli.serve;
