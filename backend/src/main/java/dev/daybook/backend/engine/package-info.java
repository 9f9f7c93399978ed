/** The engine's thread, its clocks, and the configuration that is in force. */
package dev.daybook.backend.engine;
