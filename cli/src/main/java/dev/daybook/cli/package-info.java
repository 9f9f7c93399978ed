/** The daybook command: parse, call, print. */
package dev.daybook.cli;
