/**
 * The daemon. {@code Daemon} puts the journal, the engine, the executor and the socket together.
 */
package dev.daybook.backend;
