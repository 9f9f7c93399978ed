/** Attached mode: the daemon takes the place of a Flux instance's job manager and scheduler. */
package dev.daybook.backend.attached;
