/**
 * The small process that owns the connection to a Flux broker, so that the daemon can die without
 * Flux noticing. It runs on the JDK and the message framing alone, and never reads a payload.
 */
package dev.daybook.backend.attached.relay;
