/**
 * The engine's thread, and its ports on this machine: the clock, the journal and real processes.
 */
package dev.daybook.backend.engine;
