/**
 * Writing for people and for scripts: lines, tables and JSON. Users' text passes through here on
 * its way to a terminal, and loses the power to control it.
 */
package dev.daybook.cli.print;
