/**
 * Puts together attached mode, in which the daemon is a Flux instance's job manager and scheduler.
 */
package dev.daybook.backend.attach;
