/**
 * The nodes of the Flux instance that the daemon is attached to. Flux's resource module owns them
 * and their drains; this package follows it into the journal, and passes our own drains on to it.
 */
package dev.daybook.backend.attached.resources;
