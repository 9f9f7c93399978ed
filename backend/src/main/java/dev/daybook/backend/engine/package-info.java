/** The engine's thread, and the ports that every daemon gives it: the clock and the journal. */
package dev.daybook.backend.engine;
